// The program that runs a test's function on a rank.
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { Stream } from '../../base/stream.js';
import * as pmix from '../../index.js';
import type { Line } from '../../remote/line.js';
import { transfer } from '../transfer.js';
import type { RankContext } from '../types.js';
import { connectToTest, type FromRank, type Task, type ToRank } from '../wire.js';
import { Loader } from './load.js';

function serve(line: Line<ToRank, FromRank>): void {
  const [messages, barriers] = [new Stream<unknown>(), new Stream<void>()];
  const loader = new Loader();
  let hasReturned = false;

  function state(): string {
    if (hasReturned)
      return `has returned, but is kept alive by ${process.getActiveResourcesInfo().join(', ')}`;
    const calls = pmix.pendingCalls();
    if (messages.isAwaited) calls.push('context.receive');
    if (barriers.isAwaited) calls.push('context.barrier');
    return calls.length > 0 ? `waits in ${calls.join(', ')}` : 'is in its function, but in no PMIx call';
  }

  function reportError(error: unknown): Promise<void> {
    try {
      loader.explain(error);
      return line.send({ type: 'threw', value: transfer.pack(error) });
    } catch {
      return line.send({ type: 'threw', value: inspect(error) });
    }
  }

  async function perform(task: Task): Promise<unknown> {
    const { init, size } = task;
    const body = await loader.load(task);
    const context: RankContext = {
      rank: Number(process.env['PMIX_RANK']),
      size,
      send: (message) => void line.send({ type: 'message', value: transfer.pack(message) }),
      receive: async () => (await messages.next()).value as unknown,
      barrier: async () => void (await Promise.all([line.send({ type: 'barrier' }), barriers.next()])),
    };
    if (!init) return body(context);
    const client = await pmix.Client.init();
    const value = await body(client, context);
    await client.finalize();
    return value;
  }

  async function run(task: Task, delay: number): Promise<void> {
    try {
      if (delay > 0) await sleep(delay);
      await line.send({ type: 'returned', value: transfer.pack(await perform(task)) });
      hasReturned = true;
      line.input.unref();
    } catch (error) {
      await reportError(error);
      process.exit(1);
    }
  }

  line.onMessage = (message) => {
    if (message.type === 'task') void run(message.task, message.delay);
    else if (message.type === 'message') messages.push(transfer.unpack(message.value));
    else if (message.type === 'barrier') barriers.push();
    else if (message.type === 'state') void line.send({ type: 'state', text: state() });
  };
  line.input.on('close', () => process.kill(process.pid, 'SIGKILL'));
  process.on('uncaughtExceptionMonitor', (error) => {
    if (process.listenerCount('uncaughtException') === 0) void reportError(error);
  });
  process.on('exit', (status) => void line.send({ type: 'exit', status, signal: null }));
}

void connectToTest('agent').then(serve);
