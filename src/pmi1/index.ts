export { Pmi1Client, type Pmi1ClientOptions } from './client.js';
export type { Pmi1Connection } from './connection.js';
export { pmi1Environment, type Pmi1Place } from './environment.js';
export { decodeProcessMapping, encodeProcessMapping } from './mapping.js';
export type { Pmi1Abort, Pmi1ServerOptions, Pmi1Trace } from './options.js';
export { Pmi1Server, serveStream } from './server.js';
export type { Pmi1App, Pmi1Spawn } from './spawn.js';
export { limits as pmi1Limits } from './wire.js';
