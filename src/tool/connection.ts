import { setTimeout as sleep } from 'node:timers/promises';
import { onAbort } from '../base/abort.js';
import type { Deadline } from '../base/deadline.js';
import { deferred } from '../base/deferred.js';
import { delays } from '../base/delays.js';
import { PmixError } from '../base/errors.js';
import type { Proc } from '../base/proc.js';
import { childrenOf, statusOf, variableOf } from '../base/procfs.js';
import { show } from '../base/show.js';
import type { StatusName } from '../base/statuses.js';
import type { Peer } from '../quirks/table.js';
import type { QueryGuard } from '../role/queries.js';
import { waitFor } from '../runtime/waits.js';
import type { ServerInfo } from './discover.js';

/** `finished` is a server that ended in good order, and `dropped` one that has hung up and goes on. */
export type Ending = 'finished' | 'died' | 'dropped' | 'detached';

const fates = {
  finished: 'has ended, with its jobs',
  died: 'died while the tool was attached',
  dropped:
    'has cut this tool off, as it does with one that falls behind the output. Its jobs are not affected',
};

const firstJobOf = ({ nspace }: Peer) => nspace.replace(/@0$/, '@1');

/** The pids of the first job's ranks that are the server's children. */
export const firstRanksUnder = (server: Peer): number[] =>
  (server.pid === undefined ? [] : childrenOf(server.pid)).filter(
    (child) => variableOf(child, 'PMIX_NAMESPACE') === firstJobOf(server),
  );

/** A tool's connection to one server. */
export class Connection implements QueryGuard {
  /** The codes of the handlers that this server knows of. */
  readonly announced = new Set<string>();
  ending: Ending | undefined;
  readonly #ended = new AbortController();
  /** The pids of the server's children that were last known to run. */
  readonly #ranks: Set<number>;
  readonly #openedAt = performance.now();
  #pausedUntil = 0;

  /** `name` is the one that libpmix has for the server. */
  constructor(
    readonly server: ServerInfo,
    readonly name: Proc,
  ) {
    this.#ranks = new Set(firstRanksUnder(server));
  }

  end(ending: Ending): void {
    this.ending ??= ending;
    this.#ended.abort();
  }

  onEnd(listener: () => void): void {
    onAbort(this.#ended.signal, listener);
  }

  /** Settles as `work` does, or as `otherwise` if the connection ends first. It keeps neither afterwards. */
  race<T>(work: Promise<T>, otherwise: (ending: Ending) => T): Promise<T> {
    const ended = deferred();
    if (this.ending) ended.resolve();
    const forget = onAbort(this.#ended.signal, ended.resolve);
    return Promise.race([work, ended.promise.then(() => otherwise(this.ending!))]).finally(forget);
  }

  /** `work`, or the reason why the connection has ended. */
  whileOpen<T>(work: Promise<T>, operation: string): Promise<T> {
    return this.race(work, () => {
      throw this.error(operation);
    });
  }

  /** Why a call cannot be made any more. */
  error(operation: string, ending = this.ending ?? 'died'): PmixError {
    if (ending === 'detached') {
      return new PmixError('PMIX_ERR_UNREACH', { operation, detail: 'The tool has left that server.' });
    }
    const { pid, nspace } = this.server;
    const detail = `The server ${show(nspace)}${pid ? ` (pid ${pid})` : ''} ${fates[ending]}.`;
    return new PmixError('PMIX_ERR_LOST_CONNECTION', { operation, detail });
  }

  /** Queries pause whenever the last job may have ended. The end of the ranks on this node is the earliest sign. */
  hold(deadline: Deadline): Promise<void> | undefined {
    if (this.#ranks.size > 0) this.#pauseIfNoneRuns();
    const left = this.#pausedUntil - performance.now();
    if (left <= 0) return undefined;
    return waitFor(this.whileOpen(sleep(left, undefined, { ref: false }), deadline.operation), deadline);
  }

  noteRunningRank(pid: number): void {
    this.#ranks.add(pid);
  }

  /** A server tells a new tool of earlier ends, such as those of other tools' daemons. They are no sign of its own. */
  noteEnd(job: string): void {
    const mayBeOld = performance.now() - this.#openedAt < delays.lossNotice;
    if (!mayBeOld || job === firstJobOf(this.server)) this.#pauseIfNoneRuns();
  }

  #pauseIfNoneRuns(): void {
    for (const pid of this.#ranks) {
      if (statusOf(pid)) return;
      this.#ranks.delete(pid);
    }
    this.#pausedUntil = performance.now() + delays.lossNotice;
  }
}

/** What a call fails with when the server has gone, or the tool has left it. */
export const serverGone: StatusName[] = [
  'PMIX_ERR_LOST_CONNECTION',
  'PMIX_ERR_UNREACH',
  'PMIX_ERR_COMM_FAILURE',
  'PMIX_ERR_INIT',
];

export const lacksServer = (operation: string): PmixError =>
  new PmixError('PMIX_ERR_UNREACH', { operation, detail: 'This tool has no server. Call attachToServer.' });
