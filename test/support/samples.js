// One value of each PMIx data type, as it is written and as it is read back. programs/values.c has the same.
import { Proc } from 'pmix';
import { stack } from './stack.js';

const proc = new Proc('ocean', 7);
const bytes = Uint8Array.of(0, 255, 10, 0);
const time = { seconds: 1700000000, microseconds: 999999 };
const named = { uuid: 'fab://1', osName: 'mlx5_0' };
const coord = { view: 1, coordinates: [3, 0, 4294967295] };
const info = { 'site.colour': 'blue', PMIX_TIMEOUT: 5 };
const numbered = (names, make) =>
  Object.fromEntries(names.split(' ').map((name, at) => [name, make(at + 1)]));

const diskStats = {
  disk: 'sda',
  ...numbered(
    'readsCompleted readsMerged sectorsRead millisecondsReading writesCompleted writesMerged sectorsWritten ' +
      'millisecondsWriting iosInProgress millisecondsIo weightedMillisecondsIo',
    BigInt,
  ),
};
const netStats = {
  interface: 'eth0',
  ...numbered('bytesReceived packetsReceived receiveErrors bytesSent packetsSent sendErrors', BigInt),
};

export const samples = {
  undefined: undefined,
  bool: true,
  byte: 255,
  string: 'ünï ✓ 😀',
  size: 2n ** 64n - 1n,
  pid: 4194304,
  int: -(2 ** 31),
  int8: -128,
  int16: -32768,
  int32: 2 ** 31 - 1,
  int64: -(2n ** 63n),
  uint: 2 ** 32 - 1,
  uint8: 200,
  uint16: 65535,
  uint32: 4000000000,
  uint64: 2n ** 53n + 1n,
  float: 1.5,
  double: -2.25,
  timeval: time,
  time: 4102444800,
  status: -46,
  value: 'inside',
  proc,
  app: { command: 'ice', argv: ['ice', 'a b'], env: ['A=1'], cwd: '/tmp', count: 3, info },
  info,
  pdata: { proc, key: 'port', value: 'tcp' },
  bytes,
  persistence: 3,
  scope: 2,
  range: 4,
  command: 9,
  infoFlags: 9,
  dataType: 22,
  procState: 5,
  procInfo: { proc, hostname: 'n1', executable: 'ice', pid: 42, exitCode: 3, state: 62 },
  array: ['a', 'b'],
  rank: 4294967294,
  query: { keys: ['pmix.qry.ns'], qualifiers: info },
  compressedString: bytes,
  allocDirective: 2,
  iofChannel: 6,
  envar: { name: 'PATH', value: '/opt', separator: ':' },
  coord,
  regattr: { name: 'SITE_COLOUR', key: 'site.colour', type: 3, description: ['one', 'two'] },
  regex: new TextEncoder().encode('raw:n1,n2\0'),
  jobState: 3,
  linkState: 2,
  cpuset: { source: 'hwloc', cpus: '0-3,8' },
  geometry: { fabric: 2, ...named, coordinates: [coord, coord] },
  deviceDistance: { ...named, type: 8, minDistance: 1, maxDistance: 65535 },
  endpoint: { ...named, address: bytes },
  deviceType: 6,
  locality: 16416,
  compressedBytes: bytes,
  nspace: 'ocean',
  procStats: {
    node: 'n1',
    proc,
    pid: 42,
    command: 'ice',
    state: 'R',
    time,
    ...numbered('percentCpu priority threads pss vsize rss peakVsize processor', Number),
    sampleTime: time,
  },
  diskStats,
  netStats,
  nodeStats: {
    node: 'n1',
    ...numbered(
      'load1 load5 load15 totalMemory freeMemory buffers cached swapCached swapTotal swapFree mapped',
      Number,
    ),
    sampleTime: time,
    disks: [diskStats],
    networks: [netStats],
  },
  dataBuffer: bytes,
  storageMedium: 8,
  storageAccessibility: 16,
  storagePersistence: 32,
  storageAccessType: 3,
  device: { ...named, type: 8 },
  resourceBlockDirective: 2,
  resourceUnit: { type: 2, count: 4 },
  nodePid: { hostname: 'n1', nodeId: 1, pid: 42 },
  regex2: { type: 'raw', data: bytes },
  allocInheritance: 2,
};

const onlyInArrays = ['value', 'app', 'info', 'pdata', 'query', 'array'];

/** Each type that a value can name, and an array of two of each, as [type, sample]. */
export const everyForm = Object.entries(samples).flatMap(([type, sample]) => [
  ...(onlyInArrays.includes(type) ? [] : [[type, sample]]),
  [`${type}[]`, type === 'info' ? sample : [sample, sample]],
]);

const refused = [
  `undefined[] command infoFlags iofChannel nodePid dataType dataType[] dataBuffer regex regex[]
  compressedString procStats procStats[] nodeStats nodeStats[]`,
  stack.pmix > 5 ? 'diskStats diskStats[] netStats netStats[]' : '',
  stack.pmix < 6 ? 'device device[] resourceUnit resourceUnit[] resourceBlockDirective' : '',
  stack.pmix < 7
    ? `cpuset cpuset[] regex2 regex2[] allocInheritance allocInheritance[] nodePid[] array[] command[]
      procState[] jobState[] linkState[] allocDirective[] resourceBlockDirective[] iofChannel[] deviceType[]
      locality[] compressedBytes[] dataBuffer[] storageMedium[] storageAccessibility[] storagePersistence[]
      storageAccessType[]`
    : '',
].flatMap((names) => names.split(/\s+/));

/** Those of `everyForm` that this libpmix carries inside a value, and the others. */
export const carried = everyForm.filter(([type]) => !refused.includes(type));
export const notCarried = everyForm.filter(([type]) => refused.includes(type));

/** libpmix leaves these fields out of what it sends, so they are compared as absent. */
export function comparable(type, value) {
  const lost = { procInfo: 'exitCode', regattr: 'type' }[type.replace('[]', '')];
  if (!lost) return value;
  return Array.isArray(value) ? value.map((one) => comparable(type, one)) : { ...value, [lost]: undefined };
}
