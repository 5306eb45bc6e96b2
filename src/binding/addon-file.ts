// Finds and opens the addon's binary.
import { createRequire } from 'node:module';
import { dirname } from 'node:path';

const require = createRequire(import.meta.url);
const finder = () => require('node-gyp-build') as { path(root: string): string };
const file = process.env['NODE_PMIX_ADDON'] || finder().path(dirname(import.meta.dirname));

/** The optional addon is there too. */
export const addonFolder = dirname(require.resolve(file));

export const addon: unknown = require(file);
