// Runs one command in a test environment, with a private TMPDIR, and leaves no process or file behind.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { adminPath, isRoot, succeeds } from '../commands.js';
import { environments } from './environments.js';
import { isInstalled } from './stacks.js';

/** How long processes may take to end by themselves once the command has. */
const graceMs = 5000;

const unshare = ['unshare', ...(isRoot ? [] : ['--map-root-user']), '--mount'];

/** Why an environment cannot be entered on this machine, or undefined when it can. */
export function obstacleTo(name) {
  const { needs, scripts } = environments[name];
  const missing = needs.filter((stack) => !isInstalled(stack));
  if (missing.length > 0) return `not installed; run: node scripts/setup.js ${missing.join(' ')}`;
  if (scripts && !succeeds([...unshare, '--net', 'true'])) return 'this user may not create namespaces';
  return undefined;
}

function variablesOf(name, scratch) {
  const { conda, bin = conda && join(conda, 'bin'), node, variables } = environments[name];
  return {
    ...process.env,
    // Every descendant inherits this one, which is how they are found afterwards.
    NODE_PMIX_TEST_SCRATCH: scratch,
    NODE_PMIX_TEST_STACK: name,
    NODE_PMIX_LIBRARY: undefined,
    TMPDIR: join(scratch, 'tmp'),
    CONDA_PREFIX: conda,
    PATH: [bin, node ?? dirname(process.execPath), adminPath].filter(Boolean).join(delimiter),
    PRTE_ALLOW_RUN_AS_ROOT: '1',
    PRTE_ALLOW_RUN_AS_ROOT_CONFIRM: '1',
    OMPI_ALLOW_RUN_AS_ROOT: '1',
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: '1',
    ...variables?.(scratch),
  };
}

/** The live processes that descend from the run that owns `scratch`. Daemons leave its group and session. */
function processesOf(scratch) {
  // As a prefix, this also matches a run inside this one, whose folder is in this one's TMPDIR.
  const mark = `NODE_PMIX_TEST_SCRATCH=${scratch}`;
  return readdirSync('/proc').flatMap((entry) => {
    try {
      if (!/^\d+$/.test(entry) || !readFileSync(`/proc/${entry}/environ`).includes(mark)) return [];
      const command = readFileSync(`/proc/${entry}/cmdline`, 'utf8').replaceAll('\0', ' ').trim();
      return [{ pid: Number(entry), command }];
    } catch {
      return []; // It has ended, or is another user's.
    }
  });
}

async function killAll(scratch) {
  for (let left; (left = processesOf(scratch)).length > 0; await sleep(20)) {
    for (const { pid } of left) {
      try {
        process.kill(pid, 'SIGKILL');
      } catch (error) {
        if (error.code !== 'ESRCH') throw error;
      }
    }
  }
}

async function leftovers(scratch) {
  const until = Date.now() + graceMs;
  while (processesOf(scratch).length > 0 && Date.now() < until) await sleep(100);
  return processesOf(scratch).map(({ pid, command }) => `Left running: ${pid} ${command}`);
}

/** A report fails the run even when a test expected its process to fail. Other programs' are not ours to fix. */
function sanitizerReports(scratch) {
  return readdirSync(scratch)
    .filter((file) => file.startsWith('sanitizer.node.'))
    .map((file) => `Sanitizer report:\n${readFileSync(join(scratch, file), 'utf8')}`);
}

/** Aborts when this script is told to stop, so that each run can clean up first. */
export function interruption() {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => controller.abort());
  return controller.signal;
}

/**
 * Resolves to the command's `status`, as a shell would give it, and the `problems` found afterwards.
 * When `signal` aborts, the command and all that it started get SIGKILL: launchers can be deaf to the others.
 */
export async function runIn(name, command, { stdio, cwd, signal }) {
  const scratch = mkdtempSync(join(tmpdir(), 'pmix-'));
  try {
    mkdirSync(join(scratch, 'tmp'));
    const entry = (environments[name].scripts ?? []).flatMap(([script, ...args]) => [
      join(import.meta.dirname, script),
      ...args,
    ]);
    const [program, ...args] = entry.length > 0 ? [...unshare, ...entry, ...command] : command;
    const child = spawn(program, args, { cwd, stdio, env: variablesOf(name, scratch) });
    try {
      const [code, killedBy] = await once(child, 'exit', { signal });
      const problems = [...(await leftovers(scratch)), ...sanitizerReports(scratch)];
      return { status: code ?? 128 + constants.signals[killedBy], problems };
    } catch (error) {
      if (!signal.aborted) return { status: 127, problems: [`Could not run ${program}: ${error.message}`] };
      const running = processesOf(scratch).map(({ pid, command }) => `Killed: ${pid} ${command}`);
      child.kill('SIGKILL');
      return {
        status: 128 + constants.signals.SIGKILL,
        problems: [...running, ...sanitizerReports(scratch)],
      };
    }
  } finally {
    await killAll(scratch);
    rmSync(scratch, { recursive: true, force: true });
  }
}
