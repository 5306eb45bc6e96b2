// `pmix run` as a user starts it.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { checkout, pmixCommand } from './stack.js';

/** The words of a command that runs `text` in a shell. */
export const shell = (text, ...args) => ['sh', '-c', text, 'sh', ...args];

/** The words of a command that runs `main(pmix, exports)` with a client, and does not finalize for it. */
export const client = (main) => [
  process.execPath,
  '--input-type=module',
  '--eval',
  `import * as all from 'pmix'; await (${main})(await all.Client.init(), all);`,
];

export const linesOf = (text) => String(text).trim().split('\n').sort();

export async function until(condition, what) {
  for (const end = Date.now() + 40_000; !(await condition()); await sleep(25)) {
    assert.ok(Date.now() < end, `Waited in vain until ${what}`);
  }
}

/** The process's state letter; undefined once it has ended. */
export function stateOf(pid) {
  try {
    const state = /\) (\S)/.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'))[1];
    return state === 'Z' ? undefined : state;
  } catch {
    return undefined;
  }
}

/** Starts the launcher in a TMPDIR of its own. `ended()` gives its output, and checks that no file is left. */
export function startRun(args, { env, cwd = checkout, paused = false, stdout = 'pipe', command } = {}) {
  const directory = mkdtempSync(join(tmpdir(), 'run-'));
  const [file, ...words] = [...(command ?? [...pmixCommand, 'run']), ...args.map(String)];
  const child = spawn(file, words, {
    cwd,
    env: { ...process.env, TMPDIR: directory, ...env },
    stdio: ['pipe', stdout, 'pipe'],
    timeout: 50_000,
    killSignal: 'SIGKILL',
  });
  child.stdin.on('error', () => {});
  const chunks = { stdout: [], stderr: [] };
  for (const name of ['stdout', 'stderr']) child[name]?.on('data', (data) => chunks[name].push(data));
  if (paused) child.stdout.pause();
  const closed = once(child, 'close');
  const text = (name) => Buffer.concat(chunks[name]).toString();
  return {
    child,
    directory,
    /** Waits until there are `count` lines of output, and returns them. */
    async lines(count) {
      await until(
        () => text('stdout').split('\n').length > count || !stateOf(child.pid),
        `${count} lines came`,
      );
      assert.equal(linesOf(text('stdout')).length, count, text('stdout') + text('stderr'));
      return linesOf(text('stdout'));
    },
    async ended() {
      const [status, signal] = await closed;
      if (signal) await until(() => readdirSync(directory).length === 0, 'the files had gone');
      assert.deepEqual(readdirSync(directory), []);
      rmSync(directory, { recursive: true });
      return { status, stdout: text('stdout'), stderr: text('stderr'), bytes: Buffer.concat(chunks.stdout) };
    },
  };
}

export function run(args, { input, ...options } = {}) {
  const launcher = startRun(args, options);
  launcher.child.stdin.end(input);
  return launcher.ended();
}

/** Runs a bash script, in which `pmix` and `$pmix` are the command as npm installs it. */
export const runScript = (script, args = [], options) =>
  run([script, pmixCommand[1], ...args], {
    ...options,
    command: ['bash', '-c', 'pmix=$1; script=$0; shift; pmix() { "$pmix" "$@"; }; eval "$script"'],
  });

/** The sorted lines of a run that has to succeed. */
export async function runLines(args, options) {
  const { status, stdout, stderr } = await run(args, options);
  assert.equal(status, 0, stdout + stderr);
  return linesOf(stdout);
}
