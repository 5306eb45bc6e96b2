// The tools that are attached, and which output they get.
import { Proc } from '../base/proc.js';
import type { IofChannel, IofPullRequest, ToolRequest } from '../server/requests.js';
import type { Host } from './host.js';
import type { Job } from './job.js';
import type { LocalOutputChunk } from './types.js';

export class Tools {
  readonly #host: Host;
  readonly #attached = new Map<string, Proc>();
  /** libpmix does not say whose a pull is, so these go only when the last tool has. */
  readonly #pulls = new Map<string, { source: Proc; channel: IofChannel }>();
  #everAttached = 0;

  constructor(host: Host) {
    this.#host = host;
  }

  async watchDepartures(): Promise<void> {
    await this.#host.server.on('PMIX_ERR_LOST_CONNECTION', ({ source, info }) => {
      for (const proc of [source, info.PMIX_PROCID]) if (proc) this.detached(proc);
    });
  }

  get anyAttached(): boolean {
    return this.#attached.size > 0;
  }

  named({ nspace }: Proc): Proc | undefined {
    return this.#attached.get(nspace);
  }

  attach({ directives }: ToolRequest): Proc {
    const { PMIX_NSPACE: nspace, PMIX_RANK: rank = 0 } = directives;
    const tool = nspace
      ? new Proc(nspace, rank)
      : new Proc(`${this.#host.name}-tool@${++this.#everAttached}`, 0);
    if (!this.#host.jobs.has(tool.nspace)) this.#attached.set(tool.nspace, tool);
    return tool;
  }

  detached(proc: Proc): void {
    const tool = this.named(proc);
    if (!tool) return;
    this.#attached.delete(tool.nspace);
    if (this.#attached.size === 0) this.#pulls.clear();
    this.#host.groups.memberGone(tool);
    this.#host.published.publisherGone(tool);
    this.#host.tidyUp();
  }

  pull({ sources, channels, directives }: IofPullRequest): void {
    if (directives.PMIX_IOF_STOP) return;
    for (const source of sources) {
      for (const channel of channels) this.#pulls.set(`${channel} ${String(source)}`, { source, channel });
    }
  }

  /** Only what somebody wants, because libpmix would keep the rest in memory. */
  async forward(job: Job, { nspace, rank, stream, data }: LocalOutputChunk): Promise<void> {
    const source = new Proc(nspace, rank);
    if (this.#isWanted(job, source, stream)) await this.#deliver(source, stream, data);
  }

  async endOutput(job: Job): Promise<void> {
    for (const { proc } of job.ranks) {
      for (const stream of ['stdout', 'stderr'] as const) {
        if (this.#isWanted(job, proc, stream)) await this.#deliver(proc, stream, new Uint8Array());
      }
    }
  }

  #isWanted(
    { options: { spawner, forwarded } }: Job,
    source: Proc,
    stream: LocalOutputChunk['stream'],
  ): boolean {
    if (spawner && this.named(spawner) && forwarded?.includes(stream)) return true;
    return [...this.#pulls.values()].some(
      ({ source: pulled, channel }) => channel === stream && (pulled.nspace === '' || pulled.covers(source)),
    );
  }

  async #deliver(source: Proc, stream: LocalOutputChunk['stream'], data: Uint8Array): Promise<void> {
    const directives = { PMIX_IOF_LOCAL_OUTPUT: false, PMIX_IOF_COMPLETE: data.length === 0 || undefined };
    // A tool that has just gone is no reason to stop the job.
    await this.#host.server.iofDeliver(source, stream, data, directives).catch(() => {});
  }
}
