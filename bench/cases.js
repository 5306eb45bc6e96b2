// What the benchmark compares. Each case runs its `sides` in turn, and each of its `rows` is made from one
// figure of one side, or from the ratio of that figure on two sides.
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { benchProgram, mpiProgram } from '../test/support/programs.js';
import { oversubscribe, pmixCommand, stack } from '../test/support/stack.js';

const script = (name) => join(import.meta.dirname, 'ranks', name);
const prterun = (ranks, ...command) => [stack.prrte.prterun, ...oversubscribe, '-n', ranks, ...command];

const node =
  (ranks, ...work) =>
  () =>
    prterun(ranks, process.execPath, script('work.js'), ...work);
const c =
  (ranks, ...work) =>
  () =>
    prterun(ranks, benchProgram('work'), ...work);
const python =
  (ranks, ...work) =>
  () =>
    prterun(ranks, stack.python, script('work.py'), ...work);

const bareNode = [process.execPath, '-e', 0];

const unlimited = (command) => () => ['env', 'PMIX_MCA_ptl_base_max_msg_size=128', ...command()];

const inStore = (store, command) => () => ['env', `PMIX_MCA_gds=${store},hash`, ...command()];

const against = (title, other, unit = 'µs') => ({ title, side: 'node', other, figure: 'time', unit });
const alone = (title, figure, unit) => ({ title, side: 'node', figure, unit });
const wall = (title, side, other) => ({ title, side, other, figure: 'wall', unit: 'ms' });
const growth = (what, side, other) => [
  { title: `${what}: time`, side, other, figure: 'time', unit: 'µs' },
  { title: `${what}: memory`, side, other, figure: 'memory', unit: 'MB' },
];

const allgather = (ranks) => ({
  environment: 'pmix7',
  sides: { node: node(ranks, 'allgather', 21), c: c(ranks, 'allgather', 21) },
  rows: [against(`allgather of 1 KiB, ${ranks} ranks; C's loop`, 'c', 'ms')],
});

/** This package's bootstrap against `work` in `language`. */
const bootstrap = (environment, title, language, work) => ({
  environment,
  sides: { node: node(4, 'bootstrap', 41), other: language(4, work, 41) },
  rows: [against(title, 'other', 'ms')],
});

/** Many groups at once and one after another, under PRRTE or `pmix run`. */
function groups(environment, where, launch) {
  const own =
    (ranks, ...work) =>
    () =>
      launch(ranks, process.execPath, script('work.js'), ...work);
  const row = (title, side, other, figure, unit) => ({
    title: `${where}: ${title}`,
    side,
    other,
    figure,
    unit,
  });
  return {
    environment,
    sides: {
      fifty: own(4, 'atOnce', 50),
      five: own(4, 'atOnce', 5),
      late: own(2, 'cycles', 2000),
      early: own(2, 'cycles', 60),
      // C slows down too much for more.
      c: () => launch(2, benchProgram('work'), 'cycles', 300),
    },
    rows: [
      row('each of 50 bootstraps at once; of 5', 'fifty', 'five', 'time', 'ms'),
      row('the 2,000th group; the 50th', 'late', 'early', 'time', 'ms'),
      row("the server's growth for each group; C", 'late', 'c', 'growth', 'KiB'),
    ],
  };
}

const pmixRun = (ranks, ...command) => [pmixCommand[1], 'run', '-n', ranks, ...command];

/** Ranks that have a core each are bound to it. */
const placed = (ranks, ...command) =>
  ranks <= availableParallelism()
    ? [stack.prrte.prterun, '--bind-to', 'hwthread', '--map-by', ':hwtcpus', '-n', ranks, ...command]
    : prterun(ranks, ...command);

const communicator =
  (transport, ranks, ...work) =>
  () => [
    'env',
    `NODE_PMIX_TRANSPORT=${transport}`,
    ...placed(ranks, process.execPath, script('messages.js'), ...work),
  ];

/** Open MPI does not see that the node is oversubscribed, and has to be told to yield. */
const mpi4py =
  (ranks, ...work) =>
  () => [
    ...['env', `OMPI_MCA_mpi_yield_when_idle=${ranks > availableParallelism()}`],
    ...placed(ranks, 'python', script('messages.py'), ...work),
  ];

const compared = (title, side, other, figure = 'time', unit = 'µs') => ({ title, side, other, figure, unit });

const allreduce = (ranks, count) => ({
  environment: 'mpi4py',
  sides: {
    ucx: communicator('ucx', ranks, 'allreduce', count),
    tcp: communicator('tcp', ranks, 'allreduce', count),
    mpi4py: mpi4py(ranks, 'allreduce', count),
  },
  rows: [
    compared(`allreduce of one double, ${ranks} ranks, UCX; mpi4py`, 'ucx', 'mpi4py'),
    compared('the same, sockets; mpi4py', 'tcp', 'mpi4py'),
  ],
});

/** The default store against the one in shared memory. */
const store = (environment, where, shared) => ({
  environment,
  sides: { node: node(32, 'readAll', 1), shared: inStore(shared, node(32, 'readAll', 1)) },
  rows: [
    { title: `${where}, 32 ranks read 64 KiB each: a rank's memory; with ${shared}`, figure: 'memory' },
    { title: "the server's memory", figure: 'server' },
  ].map((row) => ({ ...row, side: 'node', other: 'shared', unit: 'MB' })),
});

/** A tool's command for a job of `many` ranks, against one of `few`. */
function observing(command, many, few) {
  const side = (ranks) => () => [
    process.execPath,
    script('observe.js'),
    command,
    ranks,
    stack.prrte.prterun,
    ...oversubscribe,
  ];
  return {
    environment: 'pmix5',
    sides: { many: side(many), few: side(few) },
    rows: [compared(`\`pmix ${command}\` for each of ${many} ranks; of ${few}`, 'many', 'few', 'time', 'ms')],
  };
}

export const cases = {
  get: {
    environment: 'pmix7',
    sides: {
      node: node(2, 'get', 1000),
      many: node(2, 'getMany', 1000),
      c: c(2, 'get', 1000),
      pipelined: c(2, 'getMany', 1000),
      python: python(2, 'get', 1000),
    },
    rows: [
      against('awaited get; C', 'c'),
      against('awaited get; Python', 'python'),
      { ...against("getMany of 1,000 keys, per key; C's loop", 'c'), side: 'many' },
      { ...against("the same; C's pipelined gets", 'pipelined'), side: 'many' },
    ],
  },
  fence: {
    environment: 'pmix7',
    sides: { node: node(2, 'fence', 1000), c: c(2, 'fence', 1000), python: python(2, 'fence', 1000) },
    rows: [against('fence; C', 'c'), against('fence; Python', 'python')],
  },
  stall: {
    environment: 'pmix7',
    sides: { node: node(2, 'stall', 1000) },
    rows: [alone('longest stall of the event loop in 1,000 gets and fences', 'time', 'ms')],
  },
  allgather8: allgather(8),
  allgather32: allgather(32),
  allgather64: allgather(64),
  bootstrap: bootstrap('pmix7', 'native bootstrap, 4 ranks; C', c, 'bootstrap'),
  portable: bootstrap('pmix5', 'portable bootstrap, 4 ranks; a collective construct', node, 'collective'),
  large: {
    environment: 'pmix7',
    sides: { node: unlimited(node(2, 'large', 16)), c: unlimited(c(2, 'large', 16)) },
    rows: [against('put, commit, fence and get of 16 MiB; C', 'c', 'ms')],
  },
  start: {
    environment: 'pmix7',
    sides: { node: () => prterun(1, process.execPath, script('start.js')) },
    rows: [
      alone('import and init, over bare Node', 'time', 'ms'),
      alone('of which the import', 'import', 'ms'),
      alone('import and init, memory over bare Node', 'memory', 'MB'),
    ],
  },
  wireUp: {
    environment: 'pmix7',
    sides: {
      node: () => prterun(32, process.execPath, script('wire-up.js')),
      c: () => prterun(32, benchProgram('wire-up')),
      python: () => prterun(32, stack.python, script('wire-up.py')),
      bare: () => prterun(32, ...bareNode),
    },
    rows: [
      wall('start, init, allgather of 1 KiB and finalize, 32 ranks; C', 'node', 'c'),
      wall('the same; Python', 'node', 'python'),
      wall('the same; 32 bare Nodes', 'node', 'bare'),
    ],
  },
  run: {
    environment: 'pmix7',
    sides: { node: () => pmixRun(8, 'true'), prterun: () => prterun(8, 'true'), bare: () => bareNode },
    rows: [wall('`pmix run -n 8 true`; prterun plus one bare Node', 'node', ['prterun', 'bare'])],
  },
  launch: {
    environment: 'pmix5',
    sides: { node: () => pmixRun(16, mpiProgram('smoke')), prterun: () => prterun(16, mpiProgram('smoke')) },
    rows: [wall('`pmix run` of 16 Open MPI ranks; prterun', 'node', 'prterun')],
  },
  wait: {
    environment: 'pmix7',
    sides: { node: node(2, 'wait', 2) },
    rows: [alone('processor time for each second of waiting in a fence', 'time', 'ms')],
  },
  keys: {
    environment: 'pmix7',
    sides: {
      node: node(2, 'getMany', 10_000),
      fewer: node(2, 'getMany', 1000),
      c: c(2, 'getMany', 10_000),
      fewerC: c(2, 'getMany', 1000),
    },
    rows: [
      ...growth('getMany per key, 10,000 keys; 1,000', 'node', 'fewer'),
      ...growth("C's pipelined gets per key, 10,000 keys; 1,000", 'c', 'fewerC'),
    ],
  },
  groups4: groups('system', '`pmix run`, libpmix 4', pmixRun),
  groups5: groups('pmix5', 'PRRTE 3', prterun),
  groups6: groups('pmix6', '`pmix run`, libpmix 6', pmixRun),
  groups7: groups('pmix7', 'PRRTE 5', prterun),
  messages: {
    environment: 'mpi4py',
    sides: {
      ucx: communicator('ucx', 2, 'pingPong', 20_000),
      mpi4py: mpi4py(2, 'pingPong', 20_000),
      tcp: communicator('tcp', 2, 'pingPong', 20_000),
      bare: communicator('tcp', 2, 'bareSockets', 20_000),
      briefUcx: communicator('ucx', 2, 'pingPong', 5000),
      briefTcp: communicator('tcp', 2, 'pingPong', 5000),
      briefBare: communicator('tcp', 2, 'bareSockets', 5000),
    },
    rows: [
      compared("8 B, UCX; mpi4py's object", 'ucx', 'mpi4py', 'small'),
      compared('the same, over 5,000 trips', 'briefUcx', 'mpi4py', 'small'),
      compared("4 MiB, UCX; mpi4py's buffer", 'ucx', 'mpi4py', 'large'),
      compared('8 B, sockets; bare `node:net`', 'tcp', 'bare', 'small'),
      compared('the same, over 5,000 trips', 'briefTcp', 'briefBare', 'small'),
      compared('4 MiB, sockets; bare `node:net`', 'tcp', 'bare', 'large'),
    ],
  },
  allreduce8: allreduce(8, 5000),
  allreduce32: allreduce(32, 2000),
  communicators: {
    environment: 'pmix5',
    sides: {
      late: communicator('ucx', 2, 'cycles', 2000),
      early: communicator('ucx', 2, 'cycles', 100),
      ucx: communicator('ucx', 2, 'wait', 2),
      tcp: communicator('tcp', 2, 'wait', 2),
    },
    rows: [
      compared('the 2,000th dup and free; the 100th', 'late', 'early', 'time', 'ms'),
      compared('processor time for each second in a recv, UCX; sockets', 'ucx', 'tcp', 'time', 'ms'),
    ],
  },
  ps: observing('ps', 256, 26),
  stacks: observing('stacks', 64, 6),
  store4: store('pmix428', 'libpmix 4', 'ds21'),
  store7: store('pmix7', 'libpmix 7', 'shmem3'),
  ranks: {
    environment: 'pmix7',
    sides: {
      node: node(60, 'allgather', 11),
      fewer: node(6, 'allgather', 11),
      c: c(60, 'allgather', 11),
      fewerC: c(6, 'allgather', 11),
    },
    rows: [
      ...growth('allgather, 60 ranks; 6 (a hundredth of the values)', 'node', 'fewer'),
      ...growth("C's loop, 60 ranks; 6", 'c', 'fewerC'),
    ],
  },
};
