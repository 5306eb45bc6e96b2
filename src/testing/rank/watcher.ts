// The program that a launcher starts for a rank. It runs the real one and reports its output and its end.
import { spawn, type ChildProcess } from 'node:child_process';
import { constants } from 'node:os';
import { callHome, type Command } from '../wire.js';

/** How long output is waited for when a child of the ended rank still holds its pipes. */
const drainMilliseconds = 1000;
/** Launchers signal the whole process group, so the rank gets these by itself. */
const ignored = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR1', 'SIGUSR2', 'SIGALRM'] as const;

const line = await callHome('watcher');
let child: ChildProcess | undefined;
let ended = false;

async function end(status: number | null, signal: NodeJS.Signals | null): Promise<void> {
  if (ended) return;
  ended = true;
  await line.send({ type: 'exit', status, signal });
  for (const stream of [process.stdout, process.stderr]) await new Promise((done) => stream.write('', done));
  if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
  process.exit(status ?? 128 + constants.signals[signal!]);
}

function run({ command, args, env, cwd }: Command): void {
  const stdio: Array<'inherit' | 'pipe' | 'ignore'> = ['inherit', 'pipe', 'pipe'];
  const pmiSocket = Number(process.env['PMI_FD'] ?? 0);
  while (stdio.length <= pmiSocket) stdio.push(stdio.length === pmiSocket ? 'inherit' : 'ignore');
  for (const signal of ignored) process.on(signal, () => {});

  child = spawn(command, args, { cwd, env: { ...process.env, ...env }, stdio });
  if (child.pid) void line.send({ type: 'started', pid: child.pid });
  for (const stream of ['stdout', 'stderr'] as const) {
    process[stream].on('error', () => {});
    child[stream]?.on('data', (data: Buffer) => {
      void line.send({ type: 'output', stream, data });
      process[stream].write(data);
    });
  }
  child.on('error', ({ message }) => {
    void line.send({ type: 'output', stream: 'stderr', data: Buffer.from(`${message}\n`) });
    void end(127, null);
  });
  child.on('exit', (status, signal) => setTimeout(() => void end(status, signal), drainMilliseconds));
  child.on('close', (status, signal) => void end(status, signal));
}

line.onMessage = (message) => {
  if (message.type === 'command') setTimeout(run, message.delay, message.command);
  if (message.type !== 'signal') return;
  if (child) child.kill(message.signal);
  else process.kill(process.pid, message.signal);
};
line.input.on('close', () => {
  child?.kill('SIGKILL');
  process.exit(1);
});
