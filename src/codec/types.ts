// The C types of PMIx by the names that `typed` takes, and how the addon lays each out.
import * as constants from '../base/generated/constants.js';
import {
  native,
  type Kind,
  type WireArray,
  type WireField,
  type WireInfo,
  type WireValue,
} from '../binding/addon.js';

const { dataTypes: c } = constants;

export const typeCodes = {
  undefined: c.PMIX_UNDEF,
  bool: c.PMIX_BOOL,
  byte: c.PMIX_BYTE,
  string: c.PMIX_STRING,
  size: c.PMIX_SIZE,
  pid: c.PMIX_PID,
  int: c.PMIX_INT,
  int8: c.PMIX_INT8,
  int16: c.PMIX_INT16,
  int32: c.PMIX_INT32,
  int64: c.PMIX_INT64,
  uint: c.PMIX_UINT,
  uint8: c.PMIX_UINT8,
  uint16: c.PMIX_UINT16,
  uint32: c.PMIX_UINT32,
  uint64: c.PMIX_UINT64,
  float: c.PMIX_FLOAT,
  double: c.PMIX_DOUBLE,
  timeval: c.PMIX_TIMEVAL,
  time: c.PMIX_TIME,
  status: c.PMIX_STATUS,
  value: c.PMIX_VALUE,
  proc: c.PMIX_PROC,
  app: c.PMIX_APP,
  info: c.PMIX_INFO,
  pdata: c.PMIX_PDATA,
  bytes: c.PMIX_BYTE_OBJECT,
  persistence: c.PMIX_PERSIST,
  pointer: c.PMIX_POINTER,
  scope: c.PMIX_SCOPE,
  range: c.PMIX_DATA_RANGE,
  command: c.PMIX_COMMAND,
  infoFlags: c.PMIX_INFO_DIRECTIVES,
  dataType: c.PMIX_DATA_TYPE,
  procState: c.PMIX_PROC_STATE,
  procInfo: c.PMIX_PROC_INFO,
  array: c.PMIX_DATA_ARRAY,
  rank: c.PMIX_PROC_RANK,
  query: c.PMIX_QUERY,
  compressedString: c.PMIX_COMPRESSED_STRING,
  allocDirective: c.PMIX_ALLOC_DIRECTIVE,
  iofChannel: c.PMIX_IOF_CHANNEL,
  envar: c.PMIX_ENVAR,
  coord: c.PMIX_COORD,
  regattr: c.PMIX_REGATTR,
  regex: c.PMIX_REGEX,
  jobState: c.PMIX_JOB_STATE,
  linkState: c.PMIX_LINK_STATE,
  cpuset: c.PMIX_PROC_CPUSET,
  geometry: c.PMIX_GEOMETRY,
  deviceDistance: c.PMIX_DEVICE_DIST,
  endpoint: c.PMIX_ENDPOINT,
  topology: c.PMIX_TOPO,
  deviceType: c.PMIX_DEVTYPE,
  locality: c.PMIX_LOCTYPE,
  compressedBytes: c.PMIX_COMPRESSED_BYTE_OBJECT,
  nspace: c.PMIX_PROC_NSPACE,
  procStats: c.PMIX_PROC_STATS,
  diskStats: c.PMIX_DISK_STATS,
  netStats: c.PMIX_NET_STATS,
  nodeStats: c.PMIX_NODE_STATS,
  dataBuffer: c.PMIX_DATA_BUFFER,
  storageMedium: c.PMIX_STOR_MEDIUM,
  storageAccessibility: c.PMIX_STOR_ACCESS,
  storagePersistence: c.PMIX_STOR_PERSIST,
  storageAccessType: c.PMIX_STOR_ACCESS_TYPE,
  device: c.PMIX_DEVICE,
  resourceBlockDirective: c.PMIX_RESBLOCK_DIRECTIVE,
  resourceUnit: c.PMIX_RESOURCE_UNIT,
  nodePid: c.PMIX_NODE_PID,
  regex2: c.PMIX_REGEX2,
  allocInheritance: c.PMIX_ALLOC_INHERIT,
} as const;

/** The types whose numbers have names, which inputs may use in their place. */
export const namedNumbers = {
  scope: constants.scopes,
  range: constants.ranges,
  persistence: constants.persistences,
  procState: constants.procStates,
  jobState: constants.jobStates,
  linkState: constants.linkStates,
  allocDirective: constants.allocDirectives,
  allocInheritance: constants.allocInheritances,
  resourceBlockDirective: constants.resourceBlockDirectives,
  iofChannel: constants.iofChannels,
  deviceType: constants.deviceTypes,
  locality: constants.localities,
  dataType: constants.dataTypes,
  infoFlags: constants.infoFlags,
  rank: constants.ranks,
  storageMedium: constants.storageMedia,
  storageAccessibility: constants.storageAccessibilities,
  storagePersistence: constants.storagePersistences,
  storageAccessType: constants.storageAccessTypes,
} as const;

export interface Layout {
  code: number;
  name: string;
  kind: Kind;
  size: number;
  fitsInValue: boolean;
  fields: readonly WireField[];
  names: Readonly<Record<string, number>> | undefined;
}

const nameOfCode = new Map<number, string>(Object.entries(typeCodes).map(([name, code]) => [code, name]));

const byCode = new Map<number, Layout>(
  native.layouts().map(([code, kind, size, fitsInValue, fields]) => {
    const name = nameOfCode.get(code) ?? kind;
    const names = (namedNumbers as Partial<Record<string, Layout['names']>>)[name];
    return [code, { code, name, kind, size, fitsInValue, fields, names }];
  }),
);

export const layoutOfCode = (code: number): Layout | undefined => byCode.get(code);

/** A type such as `uint32` or `proc[]`. */
export interface Form {
  layout: Layout;
  isArray: boolean;
}

const forms = new Map<string, Form>(
  // The attribute table says 'count' for a size_t that is small enough to be read as a number.
  Object.entries({ ...typeCodes, count: c.PMIX_SIZE }).flatMap(([name, code]) => [
    [name, { layout: byCode.get(code)!, isArray: false }],
    [`${name}[]`, { layout: byCode.get(code)!, isArray: true }],
  ]),
);

export const formOf = (type: string): Form | undefined => forms.get(type);

export const isNumeric = ({ kind }: Layout): boolean =>
  kind === 'signed' ||
  kind === 'unsigned' ||
  kind === 'bigSigned' ||
  kind === 'bigUnsigned' ||
  kind === 'float';

/** Entries as one value. */
export const infoArray = (entries: WireInfo[]): WireValue => [typeCodes.array, [typeCodes.info, entries]];

/** The entries of such a value; undefined for any other. */
export function entriesOf([code, payload]: WireValue): WireInfo[] | undefined {
  const [type, items] = code === typeCodes.array && payload ? (payload as WireArray) : [];
  return type === typeCodes.info ? ((items ?? []) as WireInfo[]) : undefined;
}

export const textEntry = (key: string, text: string): WireInfo => [key, 0, [typeCodes.string, text]];
