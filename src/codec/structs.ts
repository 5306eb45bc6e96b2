// The C structs of PMIx as they look in JavaScript. A string that C left as a null pointer is null.
import type { Proc } from '../base/proc.js';
import type { Info } from './attributes.js';
import type { Value } from './values.js';

/** A `struct timeval`. */
export type Timeval = { readonly seconds: number; readonly microseconds: number };

/** An environment variable. `separator` is the character between its parts, for appending and prepending. */
export type Envar = { readonly name: string; readonly value: string | null; readonly separator?: string };

/** One row of a process table. `state` is one of `constants.procStates`. */
export type ProcInfo = {
  readonly proc: Proc;
  readonly hostname: string | null;
  readonly executable: string | null;
  readonly pid: number;
  readonly exitCode: number;
  readonly state: number;
};

/** A published value, with its key and who published it. */
export type PublishedData = { readonly proc: Proc; readonly key: string; readonly value: Value };

/** A `pmix_app_t` inside a value. `argv` starts with the program's name; `env` holds `NAME=value` texts. */
export type AppData = {
  readonly command: string | null;
  readonly argv: readonly string[] | null;
  readonly env: readonly string[] | null;
  readonly cwd: string | null;
  readonly count: number;
  readonly info: Info;
};

/** A `pmix_query_t` inside a value. */
export type QueryData = { readonly keys: readonly string[] | null; readonly qualifiers: Info };

/** The description of an attribute that a library or host supports. */
export type RegisteredAttribute = {
  readonly name: string | null;
  readonly key: string;
  readonly type: number;
  readonly description: readonly string[] | null;
};

/** A process by its node and process id. */
export type NodePid = { readonly hostname: string | null; readonly nodeId: number; readonly pid: number };

/** A compressed list of nodes or ranks, with the name of its encoding. */
export type Regex2 = { readonly type: string | null; readonly data: Uint8Array };

/** A position in a fabric. `view` is one of `constants.coordViews`. */
export type Coord = { readonly view: number; readonly coordinates: readonly number[] };

/** A set of processors, as a list such as `0-3,8`. */
export type Cpuset = { readonly source: string | null; readonly cpus: string | null };

/** A node's hardware, as hwloc's XML. */
export type Topology = { readonly source: string | null; readonly xml: string | null };

type Named = { readonly uuid: string | null; readonly osName: string | null };

/** Where a device is in a fabric. */
export type Geometry = Named & { readonly fabric: number; readonly coordinates: readonly Coord[] };

/** A device. `type` holds bits of `constants.deviceTypes`. */
export type Device = Named & { readonly type: number };

/** How far a device is from a process. */
export type DeviceDistance = Device & { readonly minDistance: number; readonly maxDistance: number };

/** A device's address in a fabric. */
export type Endpoint = Named & { readonly address: Uint8Array };

/** A number of devices of one type. */
export type ResourceUnit = { readonly type: number; readonly count: number };

/** A process's use of resources. Memory is in megabytes. */
export type ProcStats = {
  readonly node: string | null;
  readonly proc: Proc;
  readonly command: string | null;
  readonly state: string;
  readonly time: Timeval;
  readonly sampleTime: Timeval;
} & Counters<
  'pid' | 'percentCpu' | 'priority' | 'threads' | 'pss' | 'vsize' | 'rss' | 'peakVsize' | 'processor',
  number
>;

/** A disk's counters. */
export type DiskStats = { readonly disk: string | null } & Counters<
  | `${'reads' | 'writes'}${'Completed' | 'Merged'}`
  | `sectors${'Read' | 'Written'}`
  | `milliseconds${'Reading' | 'Writing' | 'Io'}`
  | 'iosInProgress'
  | 'weightedMillisecondsIo',
  bigint
>;

/** A network interface's counters. */
export type NetStats = { readonly interface: string | null } & Counters<
  `${'bytes' | 'packets'}${'Received' | 'Sent'}` | `${'receive' | 'send'}Errors`,
  bigint
>;

/** A node's load, and its memory in megabytes. */
export type NodeStats = {
  readonly node: string | null;
  readonly sampleTime: Timeval;
  readonly disks: readonly DiskStats[];
  readonly networks: readonly NetStats[];
} & Counters<
  | `load${1 | 5 | 15}`
  | `${'total' | 'free'}Memory`
  | `swap${'Cached' | 'Total' | 'Free'}`
  | 'buffers'
  | 'cached'
  | 'mapped',
  number
>;

type Counters<Name extends string, Type> = { readonly [N in Name]: Type };

/** Each struct by its type name. */
export interface Structs {
  timeval: Timeval;
  envar: Envar;
  procInfo: ProcInfo;
  pdata: PublishedData;
  app: AppData;
  query: QueryData;
  regattr: RegisteredAttribute;
  nodePid: NodePid;
  regex2: Regex2;
  coord: Coord;
  cpuset: Cpuset;
  topology: Topology;
  geometry: Geometry;
  device: Device;
  deviceDistance: DeviceDistance;
  endpoint: Endpoint;
  resourceUnit: ResourceUnit;
  procStats: ProcStats;
  diskStats: DiskStats;
  netStats: NetStats;
  nodeStats: NodeStats;
}
