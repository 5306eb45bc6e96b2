// Real launchers for tools to attach to, each in a TMPDIR that the test owns.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { checkout, oversubscribe, pmixCommand, stack } from './stack.js';

/** The launchers that run one job and end with it, as the words before `-n`. */
export const oneShotLaunchers = {
  'pmix run': [...pmixCommand, 'run'],
  ...(stack.prrte && { prterun: [stack.prrte.prterun, ...oversubscribe] }),
};

/** Resolves to the first truthy result of `look`. */
export async function until(look, what = String(look)) {
  for (const deadline = Date.now() + 40_000; Date.now() < deadline; await sleep(25)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`Waited in vain for ${what}`);
}

/** Shell code that waits until `open` is called with this name. */
export const gate = (name) => `while [ -d "$TMPDIR" ] && [ ! -e "$TMPDIR/${name}" ]; do sleep 0.05; done`;

/** A folder, and the programs that run with it as their TMPDIR. */
export class Site {
  folder = mkdtempSync(join(tmpdir(), 'site-'));
  #running = new Set();

  /** Gives `pid`, `child`, what it has printed so far, `printed(pattern)`, and `ended`, with its `status`. */
  start([command, ...args], env = {}) {
    const child = spawn(command, args, {
      cwd: checkout,
      env: { ...process.env, TMPDIR: this.folder, ...env },
    });
    const chunks = { stdout: [], stderr: [] };
    for (const name of ['stdout', 'stderr']) child[name].on('data', (data) => chunks[name].push(data));
    const started = {
      child,
      pid: child.pid,
      get stdout() {
        return Buffer.concat(chunks.stdout).toString('latin1');
      },
      get stderr() {
        return Buffer.concat(chunks.stderr).toString();
      },
      printed: (pattern) =>
        until(() => pattern.exec(started.stdout)).catch(() => {
          throw new Error(`${args.join(' ')} never printed ${pattern}:\n${started.stdout}${started.stderr}`);
        }),
      ended: once(child, 'close').then(([code, signal]) => {
        this.#running.delete(started);
        return Object.assign(started, { status: code ?? signal });
      }),
    };
    this.#running.add(started);
    return started;
  }

  /** A launcher whose ranks run these shell scripts, once all of them have started. `pids` are by rank. */
  async launch(launcher, scripts, env) {
    const apps = scripts.flatMap((script, rank) => [
      ...(rank > 0 ? [':'] : []),
      ...['-n', '1', 'sh', '-c', `echo "rank $PMIX_RANK is pid $$"; ${script}`],
    ]);
    return this.withPids(this.start([...launcher, ...apps], env), scripts.length);
  }

  async withPids(job, size) {
    const lines = Array.from({ length: size }, (_, rank) =>
      job.printed(new RegExp(`rank ${rank} is pid (\\d+)\n`)),
    );
    return Object.assign(job, { pids: (await Promise.all(lines)).map(([, pid]) => Number(pid)) });
  }

  pmix(...args) {
    return this.start([...pmixCommand, ...args]);
  }

  /** Runs an ES module that can import 'pmix'. */
  node(source, env) {
    return this.start([process.execPath, '--input-type=module', '-e', source], env);
  }

  open(name) {
    writeFileSync(join(this.folder, name), '');
  }

  /** Opens the gate "end", and ends whatever still runs. */
  async close() {
    this.open('end');
    const running = [...this.#running];
    const all = Promise.all(running.map(({ ended }) => ended));
    for (const signal of ['SIGTERM', 'SIGKILL']) {
      await Promise.race([all, sleep(signal === 'SIGTERM' ? 1000 : 3000, null, { ref: false })]);
      for (const { child } of running) child.kill(signal);
    }
    await all;
    rmSync(this.folder, { recursive: true, force: true });
  }
}

/** A site for each test of the current suite. Returns the function that gives it. */
export function useSite() {
  let site;
  beforeEach(() => (site = new Site()));
  afterEach(() => site.close());
  return () => site;
}

/** Each rank's bytes on one stream, as Latin-1, keyed by rank. */
export async function collect(output, stream = 'stdout') {
  const texts = {};
  for await (const chunk of output) {
    if (chunk.stream === stream)
      texts[chunk.rank] = (texts[chunk.rank] ?? '') + Buffer.from(chunk.data).toString('latin1');
  }
  return texts;
}
