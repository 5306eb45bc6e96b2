// PMI-1 for the ranks of a job, beside PMIx and with the same published names.
import type { Duplex } from 'node:stream';
import { procStates } from '../base/generated/constants.js';
import { lineDescriptor } from '../binding/child.js';
import { typed } from '../codec/values.js';
import { pmi1Environment } from '../pmi1/environment.js';
import type { Pmi1Abort } from '../pmi1/options.js';
import { Pmi1Server, serveStream } from '../pmi1/server.js';
import { formatTrace, wantsTrace } from '../pmi1/trace.js';
import type { HostJob } from './job.js';
import type { PublishedValues } from './published.js';
import type { HostRank } from './rank.js';
import type { Spawner } from './spawn.js';
import type { LocalOutputChunk } from './types.js';

export class Pmi1Service {
  readonly #server: Pmi1Server;

  constructor(
    private readonly job: HostJob,
    universeSize: number,
    published: PublishedValues,
    spawner: Spawner,
    write: (chunk: LocalOutputChunk) => Promise<void>,
  ) {
    const tell = (rank: number, text: string) =>
      void write({ nspace: job.nspace, rank, stream: 'stderr', data: Buffer.from(`PMI-1: ${text}\n`) });
    const isTraced = job.programs.some(({ env }) => wantsTrace(env));
    const rankAt = (rank: number) => job.ranks[rank]!;
    this.#server = new Pmi1Server({
      name: job.nspace,
      size: job.ranks.length,
      universeSize,
      appnum: (rank) => rankAt(rank).appNumber,
      values: job.options.pmi1Values,
      recoverable: job.options.recoverable,
      abort: (reason) => this.#abort(reason),
      initialized: (rank) => job.connected(rankAt(rank)),
      finalized: (rank) => rankAt(rank).finalized(),
      spawn: (request, rank) =>
        spawner.forPmi1(request, job, rankAt(rank)).catch((error: Error) => {
          // MPICH shows only that the spawn failed, and not why.
          tell(rank, `rank ${rank} could not spawn: ${error.message}`);
          throw error;
        }),
      publish: (service, port, rank) =>
        published.publish(rankAt(rank).proc, [[service, typed('string', port)]]),
      lookup: async (service, rank) => {
        const [entry] = await published.lookup(rankAt(rank).proc, [service]);
        return typeof entry?.value.value === 'string' ? entry.value.value : undefined;
      },
      unpublish: (service, rank) => {
        if (published.unpublish(rankAt(rank).proc, [service]) === 0) throw new Error('service not found');
      },
      trace: isTraced ? (trace) => tell(trace.rank, formatTrace(trace)) : undefined,
    });
  }

  environment(env: Record<string, string>, { proc }: HostRank): Record<string, string> {
    const { ranks, options } = this.job;
    const spawned = options.pmi1Values !== undefined;
    return pmi1Environment(env, { fd: lineDescriptor(), rank: proc.rank, size: ranks.length, spawned });
  }

  serve({ proc }: HostRank, line: Duplex): (status?: number) => Promise<void> {
    return serveStream(this.#server, proc.rank, line);
  }

  #abort({ rank: number, status, message }: Pmi1Abort): void {
    const rank = this.job.ranks[number]!;
    if (!rank.isGone && !this.job.isEnding) rank.state = procStates.PMIX_PROC_STATE_CALLED_ABORT;
    const described = message.replace(/^rank \d+/, () => this.job.describe(rank));
    this.job.fail(rank.proc, status, 'PMIX_ERR_JOB_ABORTED', described);
  }
}
