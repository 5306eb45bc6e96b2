// The program that a launcher starts for a rank. It runs the real one and reports its output and its end.
import { spawn, type ChildProcess } from 'node:child_process';
import { delays } from '../../base/delays.js';
import { shellStatus } from '../../base/signals.js';
import { traceRank } from '../../probe/frames.js';
import { Processes } from '../../probe/ranks.js';
import type { Line } from '../../remote/line.js';
import type { Command } from '../launchers/launcher.js';
import { connectToTest, type FromRank, type ToRank } from '../wire.js';

/** Launchers signal the whole process group, so the rank gets these by itself. */
const ignored = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR1', 'SIGUSR2', 'SIGALRM'] as const;

type ToTest = Line<ToRank, FromRank>;
type Exit = [status: number | null, signal: NodeJS.Signals | null];

async function exitLikeRank(line: ToTest, [status, signal]: Exit): Promise<void> {
  await line.send({ type: 'exit', status, signal });
  for (const stream of [process.stdout, process.stderr]) await new Promise((done) => stream.write('', done));
  if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
  process.exit(shellStatus(status, signal));
}

function run(line: ToTest, { command, args, env, cwd }: Command): ChildProcess {
  const stdio: Array<'inherit' | 'pipe' | 'ignore'> = ['inherit', 'pipe', 'pipe'];
  const pmiSocket = Number(process.env['PMI_FD'] ?? 0);
  while (stdio.length <= pmiSocket) stdio.push(stdio.length === pmiSocket ? 'inherit' : 'ignore');
  for (const signal of ignored) process.on(signal, () => {});

  // The rank ends with the child.
  const variables = { ...process.env, ...env, NODE_PMIX_WRAPPER: String(process.pid) };
  const child = spawn(command, args, { cwd, env: variables, stdio });
  if (child.pid) void line.send({ type: 'started', pid: child.pid });
  for (const stream of ['stdout', 'stderr'] as const) {
    process[stream].on('error', () => {});
    child[stream]?.on('data', (data: Buffer) => {
      void line.send({ type: 'output', stream, data });
      process[stream].write(data);
    });
  }
  void new Promise<Exit>((resolve) => {
    child.on('error', ({ message }) => {
      void line.send({ type: 'output', stream: 'stderr', data: Buffer.from(`${message}\n`) });
      resolve([127, null]);
    });
    child.on('exit', (...exit) => setTimeout(resolve, delays.lateOutput, exit));
    child.on('close', (...exit) => resolve(exit));
  }).then((exit) => exitLikeRank(line, exit));
  return child;
}

function obeyTest(line: ToTest): void {
  let child: ChildProcess | undefined;
  line.onMessage = (message) => {
    if (message.type === 'command') setTimeout(() => (child = run(line, message.command)), message.delay);
    if (message.type === 'trace' && child?.pid)
      void traceRank(child.pid, new Processes(), { lines: true }).then((trace) =>
        line.send({ type: 'trace', trace }),
      );
    if (message.type !== 'signal') return;
    if (child) child.kill(message.signal);
    else process.kill(process.pid, message.signal);
  };
  line.input.on('close', () => {
    child?.kill('SIGKILL');
    process.exit(1);
  });
}

void connectToTest('watcher').then(obeyTest);
