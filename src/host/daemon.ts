// The child process of a LocalHost. It ends, with all of its jobs, when its parent does.
import { Host } from './host.js';
import type { HostJob } from './job.js';
import { hostTransfer, outputWindow, type Call, type HostCalls, type HostReply } from './protocol.js';
import type { LocalOutputChunk } from './types.js';

function send(reply: HostReply): void {
  if (process.connected) process.send!(reply, () => {});
}

/** Holds a job's ranks up while too much of their output is unread. */
class Window {
  #unread = 0;
  #waiting: Array<() => void> = [];

  take(bytes: number): Promise<void> | undefined {
    this.#unread += bytes;
    return this.#unread > outputWindow ? new Promise((resolve) => this.#waiting.push(resolve)) : undefined;
  }

  giveBack(bytes: number): void {
    this.#unread -= bytes;
    if (this.#unread <= outputWindow) for (const resume of this.#waiting.splice(0)) resume();
  }
}

function serve(): void {
  let starting: Promise<Host> | undefined;
  let host: Host;
  const jobs = new Map<number, HostJob>();
  const windows = new Map<number, Window>();

  const calls: HostCalls = {
    async start(tmpdir) {
      host = await (starting = Host.start(true, [], tmpdir));
      return { uri: host.node.uri, nspace: host.server.pmix.self.nspace };
    },
    async launch(number, apps, options) {
      const window = new Window();
      windows.set(number, window);
      const output = (chunk: LocalOutputChunk) => {
        send({ job: number, chunk });
        return window.take(chunk.data.length);
      };
      try {
        const job = await host.launch(apps, options, { output });
        jobs.set(number, job);
        return { nspace: job.nspace, pids: job.ranks.map(({ pid }) => pid) };
      } catch (error) {
        window.giveBack(Infinity);
        windows.delete(number);
        throw error;
      }
    },
    async wait(number) {
      const result = await jobs.get(number)!.finished;
      jobs.delete(number);
      windows.delete(number);
      return result;
    },
    kill: async (number, signal) => jobs.get(number)?.kill(signal),
    writeInput: async (number, data) => jobs.get(number)?.writeInput(data),
    resume: async (number, bytes) => windows.get(number)?.giveBack(bytes),
    defineProcessSet: (name, members) => host.psets.define(name, members),
    deleteProcessSet: (name) => host.psets.delete(name),
  };

  async function stop(): Promise<void> {
    for (const window of windows.values()) window.giveBack(Infinity);
    await (await starting?.catch(() => undefined))?.stop();
    // The last results have to reach a parent that is still there. This message follows them, and answers no call.
    if (process.connected) await new Promise((resolve) => process.send!({ id: 0 }, resolve));
    process.exit(0);
  }

  process.on('message', (message: Call | 'stop') => {
    if (message === 'stop') return void stop();
    const { id, name, args } = message;
    (calls[name] as (...args: unknown[]) => Promise<unknown>).apply(calls, args).then(
      (value) => send({ id, value: hostTransfer.pack(value) }),
      (error: unknown) => send({ id, error: hostTransfer.pack(error) }),
    );
  });
  for (const event of ['disconnect', 'SIGTERM', 'SIGINT', 'SIGHUP']) process.on(event, () => void stop());
}

serve();
