import type { Deadline } from '../base/deadline.js';
import { deferred } from '../base/deferred.js';
import { delays } from '../base/delays.js';
import { statusTable } from '../base/generated/statuses.js';
import type { Proc } from '../base/proc.js';
import { after } from '../base/timers.js';
import { native } from '../binding/addon.js';
import {
  begin,
  operations,
  payloadOf,
  receive,
  type ArgumentsOf,
  type OperationName,
  type Outcome,
  type ResultOf,
} from '../binding/operations.js';
import { queue } from '../binding/queue.js';
import { checkMessageSize, sizeOnWire } from './message-size.js';
import { waitFor } from './waits.js';

/** What a call depends on. */
export interface Stakes<Result = unknown> {
  /** The processes without which it cannot finish. A wildcard stands for each of its job's. */
  needs?: (() => readonly Proc[]) | undefined;
  /** Whether a success is false. It is asked before any later event has been seen. */
  isVoid?: ((result: Result) => boolean) | undefined;
}

/** Calls `onDeath` if one of `procs` ends, until the returned function is called. */
type WatchDeaths = (procs: () => readonly Proc[], onDeath: () => void) => () => void;

interface Unfinished {
  needs: Stakes['needs'];
  fail: (status: number) => void;
  isCollective: boolean;
  patrols: number;
  stopWatching?: () => void;
}

/** The operations that libpmix has not completed. It never would, once the server or a needed process has gone. */
export class Calls {
  readonly #unfinished = new Set<Unfinished>();
  #patrol: NodeJS.Timeout | undefined;
  #hasMonitored = false;

  /** Only a client with a server has `watchDeaths`. */
  constructor(private readonly watchDeaths: WatchDeaths | undefined) {}

  /** Whether the server holds something for this process that only the end of the connection takes back. */
  get needDisconnect(): boolean {
    return this.#hasMonitored || [...this.#unfinished].some(({ isCollective }) => isCollective);
  }

  /** The promise never rejects, and does not keep Node alive. */
  start<Name extends OperationName>(name: Name, args: ArgumentsOf<Name>, stakes?: Stakes<ResultOf<Name>>) {
    const { sent, quick } = operations[name];
    if (sent) checkMessageSize(sizeOnWire(args), () => `This ${name}`);
    const target = begin(name, args);
    if (quick) queue.expectSoon();
    return this.follow(name, target, stakes);
  }

  /** The same, for an operation that has begun. */
  follow<Name extends OperationName>(name: Name, target: number, stakes?: Stakes<ResultOf<Name>>) {
    const { promise, resolve } = deferred<Outcome<ResultOf<Name>>>();
    const fail = receive<ResultOf<Name>>(target, ({ status, payload }) => {
      stopGuarding();
      const isVoid = status === 0 && stakes?.isVoid?.(payload);
      resolve({
        status: isVoid ? statusTable.PMIX_ERR_PARTIAL_SUCCESS : this.#trueStatus(name, status),
        payload,
      });
    });
    const stopGuarding = this.guard(stakes?.needs, fail, operations[name].collective);
    this.#hasMonitored ||= name === 'processMonitor';
    return promise;
  }

  /** Calls `fail` if the server or a needed process goes, until the result is called. */
  guard(needs: Stakes['needs'], fail: (status: number) => void, isCollective = false): () => void {
    const call: Unfinished = { needs, fail, isCollective, patrols: 0 };
    this.#unfinished.add(call);
    if (needs) this.#patrolSoon();
    return () => {
      this.#unfinished.delete(call);
      call.stopWatching?.();
    };
  }

  /** Runs an operation to its payload. */
  async run<Name extends OperationName>(name: Name, args: ArgumentsOf<Name>, deadline: Deadline) {
    return payloadOf(await waitFor(this.start(name, args), deadline), deadline.operation);
  }

  failAll(status: number): void {
    for (const { fail } of [...this.#unfinished]) fail(status);
  }

  /**
   * When a client loses its server, libpmix completes each call with an empty answer and only then raises the
   * event. A get takes that answer for "not found", and before 7 a commit takes it for success.
   */
  #trueStatus(name: OperationName, status: number): number {
    if ((status === 0 && !operations[name].succeedsOnLoss) || !this.watchDeaths) return status;
    if (status !== statusTable.PMIX_ERR_INIT && native.connectionsAreClosed() && native.roleStatus()[0])
      return statusTable.PMIX_ERR_LOST_CONNECTION;
    // A PMIx 4 server whose host takes no queries, such as Slurm's, looks for a server of its own to ask.
    const hasNobodyToAsk = name === 'queryInfo' && status === statusTable.PMIX_ERR_UNREACH;
    return hasNobodyToAsk ? statusTable.PMIX_ERR_NOT_SUPPORTED : status;
  }

  /** A server leaves a call waiting for ever when a process that it needs has ended. */
  #patrolSoon(): void {
    if (this.#patrol || !this.watchDeaths) return;
    this.#patrol = after(delays.stallPatrol, () => {
      this.#patrol = undefined;
      for (const call of this.#unfinished) {
        if (!call.needs || call.stopWatching) continue;
        if (call.patrols++ === 0) this.#patrolSoon();
        else
          call.stopWatching = this.watchDeaths!(call.needs, () =>
            call.fail(statusTable.PMIX_ERR_PROC_ABORTED),
          );
      }
    }).unref();
  }
}
