import type { attributeTable } from '../../base/generated/attributes.js';

/** The name of an attribute of PMIx, such as `'PMIX_JOB_SIZE'`. */
export type AttributeName = keyof typeof attributeTable;
