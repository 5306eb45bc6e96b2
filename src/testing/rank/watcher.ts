// The program that a launcher starts for a rank. It runs the real one and reports its output and its end.
import { exactEnvironment } from '../../base/inherited.js';
import { nameOfSignal } from '../../base/signals.js';
import { Child, type Exit } from '../../binding/child.js';
import type { OutputSink } from '../../binding/child-output.js';
import { traceRank } from '../../probe/frames.js';
import { Processes } from '../../probe/ranks.js';
import type { Line } from '../../remote/line.js';
import type { Command } from '../launchers/launcher.js';
import { connectToTest, type FromRank, type ToRank } from '../wire.js';

/** Launchers signal the whole process group, so the rank gets these by itself. */
const ignored = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR1', 'SIGUSR2', 'SIGALRM'] as const;

type ToTest = Line<ToRank, FromRank>;

async function exitLikeRank(line: ToTest, { status, signal }: Exit): Promise<void> {
  const name = (signal && nameOfSignal(signal)) || null;
  await line.send({ type: 'exit', status: name ? null : status, signal: name });
  for (const stream of [process.stdout, process.stderr]) await new Promise((done) => stream.write('', done));
  if (name) process.removeAllListeners(name);
  if (signal) process.kill(process.pid, signal);
  process.exit(status);
}

function run(line: ToTest, command: Command): Child | undefined {
  for (const signal of ignored) process.on(signal, () => {});
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  const output: OutputSink = (stream, data) => {
    void line.send({ type: 'output', stream, data });
    process[stream].write(data);
  };
  // The rank ends with the child.
  const env = { ...exactEnvironment(), ...command.env, NODE_PMIX_WRAPPER: String(process.pid) };
  try {
    const child = new Child({ ...command, env, output, descriptors: [Number(process.env['PMI_FD'] ?? 0)] });
    void line.send({ type: 'started', pid: child.pid });
    void child.ended().then((exit) => exitLikeRank(line, exit));
    return child;
  } catch (error) {
    void line.send({ type: 'output', stream: 'stderr', data: Buffer.from(`${(error as Error).message}\n`) });
    void exitLikeRank(line, { status: 127, signal: undefined });
    return undefined;
  }
}

function obeyTest(line: ToTest): void {
  let child: Child | undefined;
  line.onMessage = (message) => {
    if (message.type === 'command') setTimeout(() => (child = run(line, message.command)), message.delay);
    if (message.type === 'trace' && child)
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
