// The program that runs a test's function on a rank.
import { strict as assert } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { compileFunction, constants } from 'node:vm';
import { Stream } from '../../base/stream.js';
import * as pmix from '../../index.js';
import type { Line } from '../../remote/line.js';
import { transfer } from '../transfer.js';
import type { RankContext } from '../types.js';
import { connectToTest, type FromRank, type Source, type Task, type ToRank } from '../wire.js';

function compile({ text, file, line, column }: Source, scope: object): (...args: unknown[]) => unknown {
  const isMethod = /^(async\s+)?(?!async\b|function\b)[\w$]+\s*\(/.test(text);
  const prefix = `'use strict'; return `;
  const make = compileFunction(prefix + (isMethod ? `Object.values({${text}})[0]` : text), [], {
    filename: file,
    lineOffset: line,
    columnOffset: column - prefix.length,
    contextExtensions: [scope],
    importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
  });
  return (make as () => (...args: unknown[]) => unknown)();
}

function serve(line: Line<ToRank, FromRank>): void {
  const [messages, barriers] = [new Stream<unknown>(), new Stream<void>()];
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
      return line.send({ type: 'threw', value: transfer.pack(error) });
    } catch {
      return line.send({ type: 'threw', value: inspect(error) });
    }
  }

  async function perform({ source, init, values, functions, size }: Task): Promise<unknown> {
    const scope: Record<string, unknown> = { ...pmix, assert, sleep, ...(transfer.unpack(values) as object) };
    for (const [name, helper] of Object.entries(functions)) scope[name] = compile(helper, scope);
    const body = compile(source, scope);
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
