// The cases that measure the start of fresh processes, in the format of cases.js.
import { join } from 'node:path';
import { benchProgram, mpiProgram } from '../test/support/programs.js';
import { oversubscribe, pmixCommand, stack } from '../test/support/stack.js';

const script = (name) => join(import.meta.dirname, 'ranks', name);
const prterun = (ranks, ...command) => [stack.prrte.prterun, ...oversubscribe, '-n', ranks, ...command];
const pmixRun = (ranks, ...command) => [...pmixCommand, 'run', '-n', ranks, ...command];
const bareNode = [process.execPath, '-e', 0];

const alone = (title, figure, unit) => ({ title, side: 'node', figure, unit });
const wall = (title, side, other) => ({ title, side, other, figure: 'wall', unit: 'ms' });

export const startCases = {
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
};
