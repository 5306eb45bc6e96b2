export { JobTimeoutError, RankError } from './errors.js';
export { Harness } from './harness.js';
export type { Job } from './job.js';
export type { Rank } from './rank.js';
export type * from './types.js';
