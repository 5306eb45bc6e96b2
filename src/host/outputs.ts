import { PmixError } from '../base/errors.js';
import { Mutex } from '../base/mutex.js';
import { Proc } from '../base/proc.js';
import type { IofChannel, IofPullRequest, LogRequest } from '../server/handlers.js';
import { Backlogs } from './backlogs.js';
import type { HostJob } from './job.js';
import type { HostServer } from './server.js';
import type { ProcessTable } from './table.js';
import type { LocalOutputChunk } from './types.js';

const streams = ['stdout', 'stderr'] as const;

/** Hands what ranks write or log to their job's reader, and to the tools that want it. */
export class HostOutputs {
  /** libpmix does not say whose a pull is. Unless the tool does, it goes only when the last tool has. */
  readonly #pulls = new Map<string, { source: Proc; channel: IofChannel; tool: string | undefined }>();
  /** In each turn libpmix takes all pieces that are ready, and sends only one. */
  readonly #deliveries = new Mutex();
  readonly backlogs: Backlogs;

  constructor(
    private readonly table: ProcessTable,
    private readonly server: HostServer,
  ) {
    this.backlogs = new Backlogs(table.tools);
  }

  pull({ sources, channels, directives }: IofPullRequest): void {
    if (directives.PMIX_IOF_STOP) return;
    const tool = directives['node-pmix.reader'] as string | undefined;
    for (const source of sources) {
      for (const channel of channels)
        this.#pulls.set(`${tool} ${channel} ${String(source)}`, { source, channel, tool });
    }
  }

  toolGone({ nspace }: Proc): void {
    for (const [key, { tool }] of this.#pulls)
      if (tool === nspace || this.table.tools.size === 0) this.#pulls.delete(key);
  }

  async write(job: HostJob, chunk: LocalOutputChunk): Promise<void> {
    const { nspace, rank, stream, data } = chunk;
    await Promise.all([
      job.options.output?.(chunk),
      this.#forward(job, new Proc(nspace, rank), stream, data),
    ]);
  }

  async log({ proc, data }: LogRequest): Promise<void> {
    const job = this.table.jobs.get(proc.nspace);
    const texts = { stdout: data.PMIX_LOG_STDOUT, stderr: data.PMIX_LOG_STDERR };
    if (!job || (texts.stdout ?? texts.stderr) === undefined) throw new PmixError('PMIX_ERR_NOT_SUPPORTED');
    for (const stream of streams) {
      if (texts[stream]) await this.write(job, { ...proc, stream, data: Buffer.from(texts[stream]) });
    }
  }

  async endOutput(job: HostJob): Promise<void> {
    for (const { proc } of job.ranks) {
      for (const stream of streams) await this.#forward(job, proc, stream, new Uint8Array());
    }
  }

  /** Only what a tool wants, because libpmix would keep the rest in memory. */
  async #forward(job: HostJob, source: Proc, stream: 'stdout' | 'stderr', data: Uint8Array): Promise<void> {
    const { spawner, forwarded } = job.options;
    const isPulled = [...this.#pulls.values()].some(
      ({ source: pulled, channel }) => channel === stream && (pulled.nspace === '' || pulled.covers(source)),
    );
    if (!isPulled && !(spawner && this.table.tools.has(spawner.nspace) && forwarded?.includes(stream)))
      return;
    const directives = { PMIX_IOF_LOCAL_OUTPUT: false, PMIX_IOF_COMPLETE: data.length === 0 || undefined };
    await this.#deliveries.run(async () => {
      // A tool that has just gone is no reason to stop the job.
      await this.server.pmix.iofDeliver(source, stream, data, directives).catch(() => {});
      await this.backlogs.add(data.length);
    });
  }
}
