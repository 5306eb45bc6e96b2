export type { ComputeBlock } from './block.js';
export { ComputeSet, type LaunchOptions } from './compute-set.js';
export { acceptCoupling } from './coupling.js';
export { ProcessDescription, type Application } from './description.js';
export { ResourceSet, type Resources } from './resources.js';
