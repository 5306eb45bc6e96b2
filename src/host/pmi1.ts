// PMI-1 for the ranks of a job, beside PMIx and with the same published names.
import type { Duplex } from 'node:stream';
import { procStates } from '../base/generated/constants.js';
import { typed } from '../codec/values.js';
import { pmi1Environment } from '../pmi1/environment.js';
import type { Pmi1Abort, Pmi1Trace } from '../pmi1/options.js';
import { locate } from '../pmi1/placement.js';
import { Pmi1Server, serveStream } from '../pmi1/server.js';
import type { Pmi1Spawn } from '../pmi1/spawn.js';
import { formatTrace, wantsTrace } from '../pmi1/trace.js';
import type { Host } from './host.js';
import { slotsOf } from './job-data.js';
import type { Job } from './job.js';
import type { Rank } from './rank.js';
import { checkNodes } from './spawn.js';

export class Pmi1Service {
  readonly #host: Host;
  readonly #job: Job;
  readonly #server: Pmi1Server;
  readonly #closers = new Map<Rank, (status?: number) => Promise<void>>();

  constructor(host: Host, job: Job) {
    this.#host = host;
    this.#job = job;
    const { published } = host;
    const rankAt = (rank: number) => job.ranks[rank]!;
    this.#server = new Pmi1Server({
      name: job.nspace,
      size: job.ranks.length,
      universeSize: slotsOf(host),
      appnum: (rank) => rankAt(rank).appNumber,
      values: job.options.pmi1Values,
      recoverable: job.options.recoverable,
      abort: (reason) => this.#abort(reason),
      initialized: (rank) => {
        rankAt(rank).connected();
        job.watchAbsence();
      },
      finalized: (rank) => rankAt(rank).finalized(),
      spawn: (request, rank) => this.#spawn(request, rankAt(rank)),
      publish: (service, port, rank) =>
        published.publish(rankAt(rank).proc, [[service, typed('string', port)]]),
      lookup: async (service, rank) => {
        const [entry] = await published.lookup(rankAt(rank).proc, [service]);
        return typeof entry?.value.value === 'string' ? entry.value.value : undefined;
      },
      unpublish: (service, rank) => {
        if (published.unpublish(rankAt(rank).proc, [service]) === 0) throw new Error('service not found');
      },
      trace: job.programs.some(({ env }) => wantsTrace(env)) ? (trace) => this.#trace(trace) : undefined,
    });
  }

  environment(env: Record<string, string>, { proc }: Rank): Record<string, string> {
    const { ranks, options } = this.#job;
    const spawned = options.pmi1Values !== undefined;
    return pmi1Environment(env, { fd: 3, rank: proc.rank, size: ranks.length, spawned });
  }

  serve(rank: Rank, stream: Duplex): void {
    this.#closers.set(rank, serveStream(this.#server, rank.proc.rank, stream));
  }

  async rankGone(rank: Rank): Promise<void> {
    await this.#closers.get(rank)?.(rank.status);
    this.#closers.delete(rank);
  }

  #abort({ rank: number, status, message }: Pmi1Abort): void {
    const rank = this.#job.ranks[number]!;
    if (!rank.isGone && !this.#job.isEnding) rank.state = procStates.PMIX_PROC_STATE_CALLED_ABORT;
    const described = message.replace(/^rank \d+/, () => this.#job.describe(rank.proc));
    this.#job.fail(rank.proc, status, 'PMIX_ERR_JOB_ABORTED', described);
  }

  async #spawn({ apps, values }: Pmi1Spawn, { proc, program }: Rank): Promise<void> {
    const { pmi, grace, output } = this.#job.options;
    try {
      for (const { info } of apps) checkNodes(this.#host, info['host']);
      await this.#host.launch(
        apps.map((app) => ({ ...locate(app, program), args: app.args, count: app.count })),
        { pmi, grace },
        { spawner: proc, parent: this.#job, failsParent: true, output, pmi1Values: values },
      );
    } catch (error) {
      // MPICH shows only that the spawn failed, and not why.
      this.#tell(proc.rank, `rank ${proc.rank} could not spawn: ${(error as Error).message}`);
      throw error;
    }
  }

  #trace(trace: Pmi1Trace): void {
    this.#tell(trace.rank, formatTrace(trace));
  }

  /** Writes to a rank's standard error. */
  #tell(rank: number, text: string): void {
    const data = Buffer.from(`PMI-1: ${text}\n`);
    this.#host.inBackground(this.#job.write({ nspace: this.#job.nspace, rank, stream: 'stderr', data }));
  }
}
