// What ps, top and stacks must show, and must not do, under every launcher.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { mpiProgram } from './programs.js';
import { pmixCommand } from './stack.js';
import { until } from './tool.js';

const read = (path) => {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
};

export const figureOf = (pid, name) =>
  Number(new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(read(`${pid}/status`))?.[1]);

export const isStopped = (pid) => /^State:\s*[Tt]/m.test(read(`${pid}/status`));

/** The pids of the processes with these words in their command line, and with the site as TMPDIR if it is given. */
export const pidsRunning = (words, site) =>
  readdirSync('/proc')
    .map(Number)
    .filter((pid) => read(`${pid}/cmdline`).replaceAll('\0', ' ').includes(words))
    .filter((pid) => !site || read(`${pid}/environ`).includes(site.folder));

/** Ranks that spin would leave the tools no time on a small machine. */
const yielding = { OMPI_MCA_mpi_yield_when_idle: '1' };

export const startStuck = (site, launcher, mpi, env) =>
  site.withPids(site.start([...launcher, '-n', '4', mpiProgram('stuck', mpi)], { ...yielding, ...env }), 4);

/** What a command prints as JSON. It must succeed, and have no complaint. */
export async function jsonOf(command) {
  const { status, stdout, stderr } = await command.ended;
  assert.deepEqual([status, stderr], [0, '']);
  return JSON.parse(stdout);
}

/** The stacks of a job from `startStuck`, once its ranks have got where they stay. */
const stuckStacks = (pmix) =>
  until(async () => {
    const stacks = await jsonOf(pmix('stacks', '--json'));
    return (
      stacks.every(({ frames }) => /^MPI_|pause/.test(frames[0]) || frames.includes('load_mesh')) && stacks
    );
  });

/** `pmix` runs the command with these arguments. Resolves to the rows of ps. */
export async function assertShowsDeadlock(pmix, job) {
  const [stacks, rows] = await Promise.all([stuckStacks(pmix), jsonOf(pmix('ps', '--json'))]);
  assert.deepEqual(
    stacks.map(({ ranks, frames }) => [ranks, frames.slice(-2)]),
    [
      [
        [0, 3],
        ['MPI_Barrier', 'main'],
      ],
      [[1], ['exchange_halo', 'main']],
      [[2], ['load_mesh', 'main']],
    ],
  );
  assert.deepEqual(stacks[1].frames, ['MPI_Recv', 'exchange_halo', 'main']);
  assert.deepEqual(
    rows.map(({ nspace, rank, pid, rss }) => [nspace, rank, pid, Math.floor(rss / (300 << 20))]),
    job.pids.map((pid, rank) => [stacks[0].nspace, rank, pid, rank === 2 ? 1 : 0]),
  );
  assert.ok(rows.every(({ cpu, rss }) => typeof cpu === 'number' && rss > 2 ** 20));
  return rows;
}

const traceForEver = `
  import { Tool } from 'pmix';
  const observer = await Tool.observe();
  for (;;) await observer.stacks();`;

/** Those that end by themselves, with the status that they have for a healthy job. */
const commands = [
  [0, 'ps', '--tree', '--tools'],
  [0, 'top', '--by-node', '--count=2', '--interval=0.1'],
  [0, 'stacks'],
  [0, 'psets'],
  [0, 'query', 'namespaces'],
  [0, 'doctor', '--json'],
  [0, 'signal', 'WINCH'],
  [1, 'release'],
];

/** Runs every command against a healthy job of four ranks, and kills some half way. `where` wraps each command. */
export async function assertHarmless(site, launcher, where = (command) => command) {
  // A launcher that a tool sends astray can take all of the machine's memory.
  const capped = ['prlimit', `--data=${2 ** 31}`, ...launcher];
  const started = site.start([...capped, '-n', '4', mpiProgram('working'), `${site.folder}/end`], yielding);
  const job = await site.withPids(started, 4);
  const [sizeBefore, warningsBefore] = [figureOf(job.pid, 'VmRSS'), job.stderr];
  const start = (command) => site.start(where(['env', `TMPDIR=${site.folder}`, ...command]));
  const pmix = (...args) => start([...pmixCommand, ...args]);
  const staying = [pmix('tail'), pmix('events'), pmix('top', '--json')];

  for (const [expected, ...args] of commands) {
    const { status, stderr } = await pmix(...args).ended;
    if (args[0] !== 'doctor') assert.equal(status, expected, `${args}: ${stderr}`);
  }

  const doomed = start([process.execPath, '--input-type=module', '-e', traceForEver, 'doomed-tool']);
  await until(() => job.pids.some((pid) => figureOf(pid, 'TracerPid') > 0));
  for (const pid of pidsRunning('doomed-tool', site)) process.kill(pid, 'SIGKILL');
  await doomed.ended;
  await until(() => job.pids.every((pid) => pidsRunning(`--pid=${pid}`).length === 0 && !isStopped(pid)));

  assert.ok(
    figureOf(job.pid, 'VmRSS') - sizeBefore < 16 * 1024,
    `${sizeBefore} ${figureOf(job.pid, 'VmRSS')}`,
  );
  await staying[2].printed(/"rss":\d/);
  site.open('end');
  const { status, stdout, stderr } = await job.ended;
  const lines = job.pids.flatMap((pid, rank) => [`rank ${rank} is done`, `rank ${rank} is pid ${pid}`]);
  assert.deepEqual([status, stdout.trimEnd().split('\n').sort(), stderr], [0, lines, warningsBefore]);
  for (const { ended } of staying) {
    const tool = await ended;
    assert.equal(tool.status, 0, tool.stderr);
  }
  await until(() => pidsRunning('probe/daemon.cjs', site).length === 0);
}
