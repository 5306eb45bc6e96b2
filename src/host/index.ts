export { LocalHost, type LocalHostOptions } from './local-host.js';
export type { LocalJob } from './local-job.js';
export type {
  Environment,
  HostApp,
  JobFailure,
  LocalJobResult,
  LocalLaunchOptions,
  LocalOutputChunk,
} from './types.js';
