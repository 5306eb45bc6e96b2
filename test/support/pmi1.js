// What the PMI-1 tests share.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { checkout, pmixCommand, stack } from './stack.js';

export const bridge = [...pmixCommand, 'pmi1'];

/** The MPI libraries here that speak PMI-1. */
export const mpichs = Object.keys(stack.mpis).filter((name) => stack.mpis[name].family === 'mpich');

/** Debian builds MPICH 4 on UCX, where it cannot spawn under any launcher. */
export const spawningMpichs = mpichs.filter((name) => name !== 'mpich4');

/** Starts a command, given as words. `lines` are those of its output, sorted because ranks print in any order. */
export function start([program, ...args], { env, input = '' } = {}) {
  const child = spawn(program, args, {
    env: { ...process.env, ...env },
    timeout: 50_000,
    killSignal: 'SIGKILL',
  });
  child.stdin.on('error', () => {}).end(input);
  const ended = Promise.all([once(child, 'exit'), buffer(child.stdout), text(child.stderr)]).then(
    ([[code, signal], stdout, stderr]) => ({
      status: code ?? signal,
      stdout,
      stderr,
      lines: stdout.toString().split('\n').filter(Boolean).sort(),
    }),
  );
  return { child, ended };
}

export const run = (words, options) => start(words, options).ended;

export async function assertPrints(words, expected, options) {
  const { status, lines, stderr } = await run(words, options);
  assert.deepEqual(
    { status, lines },
    { status: 0, lines: expected.toSorted() },
    `${status}\n${lines.join('\n')}\n${stderr}`,
  );
}

export async function assertFails(words, expectedStatus, message, options) {
  const { status, stderr } = await run(words, options);
  assert.equal(status, expectedStatus, stderr);
  assert.match(stderr, message);
}

/** What programs/mpi/layout.c prints when rank `r` is on `nodes[r]` and runs the program `apps[r]`. */
export function layoutLines(nodes, apps = []) {
  const sum = (nodes.length * (nodes.length - 1)) / 2;
  return nodes.map((node, rank) => {
    const local = nodes.filter((other) => other === node).length;
    return `${rank} of ${nodes.length}: sum ${sum}, local ${local}, app ${apps[rank] ?? 0}`;
  });
}

/** What two ranks of programs/mpi/dynamic.c print about names. */
export const nameLines = [
  'publish ok',
  'peer finds port#7$',
  'second publish refused',
  'unpublish ok',
  'later finds nothing',
];

/** What they and their children print in all. */
export const spawnLines = [
  ...nameLines,
  ...['child a=1', 'child b'].flatMap((who) => [`${who} finds port#7$`, `${who} counts 4`]),
  ...['parent counts 4', 'parent counts 4'],
];

const functions = `
  say() { printf '%s\\n' "$1" >&$PMI_FD; }
  ask() { say "$1"; IFS= read -r reply <&$PMI_FD; }
  init() { ask 'cmd=init pmi_version=1 pmi_subversion=1'; }
`;

/** A rank that speaks the protocol by hand, with the shell functions `init`, `say LINE` and `ask LINE`. */
export const script = (commands, ...args) => ['bash', '-c', functions + commands, 'bash', ...args];

/** A generator of whole numbers below a bound, the same for the same seed. */
export function seeded(seed) {
  let state = seed;
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

export const tour = [process.execPath, join(checkout, 'test/programs/pmi1-tour.js')];

/** What `tour` prints when rank `r` is on `nodes[r]`. */
export function tourLines(nodes) {
  const size = nodes.length;
  return [
    { child: ['x'], size: 1, gift: 'ice' },
    ...nodes.map((_, rank) => ({
      rank,
      size,
      next: `a=${(rank + 1) % size}`,
      port: 'port#7',
      nodes,
      appnum: 0,
    })),
  ].map((report) => JSON.stringify(report));
}
