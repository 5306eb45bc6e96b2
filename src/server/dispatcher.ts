// Calls the host's handlers, and sees to it that libpmix gets exactly one answer to each request.
import { inspect } from 'node:util';
import { PmixError } from '../base/errors.js';
import { statusTable } from '../base/generated/statuses.js';
import type { WireProc } from '../base/proc.js';
import { show } from '../base/show.js';
import type { WireInfo } from '../binding/addon.js';
import { start, type WireModule } from '../binding/operations.js';
import { queue } from '../binding/queue.js';
import { libraryHas } from '../quirks/index.js';
import { decodeGroupRequest, groupReply, type WireGroup } from './groups.js';
import type { Handler, Handlers } from './handlers.js';
import { moduleTable } from './module.js';
import { upcalls, type Reply, type Upcall } from './upcalls.js';

type Name = keyof Handlers;

/** The requests for one group that libpmix releases together. */
interface Round {
  ids: number[];
  contributions: Uint8Array[];
  /** Whether a handler has settled. */
  decided: boolean;
}

const names = [...Object.keys(upcalls), 'group'] as Name[];

function bind(handlers: Handlers): Map<Name, Handler<unknown, unknown>> {
  if (typeof handlers !== 'object' || handlers === null || Array.isArray(handlers)) {
    throw new TypeError(`Server.start takes an object of handlers first; got ${show(handlers)}`);
  }
  // An instance of a class has members of its own. In a plain object any other name is a slip.
  const stray = Object.keys(handlers).find((name) => !names.includes(name as Name));
  if (stray !== undefined && Object.getPrototypeOf(handlers) === Object.prototype) {
    throw new TypeError(`There is no handler ${show(stray)}. There are ${names.join(', ')}`);
  }
  const bound = new Map<Name, Handler<unknown, unknown>>();
  for (const name of names) {
    const handler: unknown = handlers[name];
    if (handler === undefined) continue;
    if (typeof handler !== 'function') {
      throw new TypeError(`The handler ${name} takes a function; got ${show(handler)}`);
    }
    bound.set(name, (handler as Handler<unknown, unknown>).bind(handlers));
  }
  return bound;
}

/** A `PmixError` is an answer. Anything else is a fault of the host, which must not end its other clients. */
function statusOfError(error: unknown, name: Name): number {
  const { PMIX_SUCCESS, PMIX_OPERATION_SUCCEEDED, PMIX_ERROR } = statusTable;
  if (
    error instanceof PmixError &&
    error.status !== PMIX_SUCCESS &&
    error.status !== PMIX_OPERATION_SUCCEEDED
  ) {
    return error.status;
  }
  process.emitWarning(`The handler ${name} failed, and its caller gets PMIX_ERROR`, {
    type: 'PmixHandlerWarning',
    detail: inspect(error),
  });
  return PMIX_ERROR;
}

const unsupported = () => Promise.reject(new PmixError('PMIX_ERR_NOT_SUPPORTED'));

const succeed = (id: number, [status, ...data]: Reply) => start('reply', [id, status, true, ...data]);
const fail = (id: number, status: number) => start('reply', [id, status, false]);

export class Dispatcher {
  readonly #target: number;
  readonly #handlers: Map<Name, Handler<unknown, unknown>>;
  readonly #rounds = new Map<number, Round>();
  #closed = false;

  constructor(handlers: Handlers) {
    this.#handlers = bind(handlers);
    this.#target = queue.listen((_, [id, [name, args]]: [number, [Name, unknown[]]]) => {
      void (name === 'group' ? this.#group(id, args as WireGroup) : this.#answer(id, name, args));
    });
  }

  handles(name: Name): boolean {
    return this.#handlers.has(name);
  }

  /** The arguments from which the addon builds a server module, for the loaded library. */
  get module(): WireModule {
    return [this.#target, moduleTable(this.#handlers.keys()), libraryHas('answersAreNotThreadSafe')];
  }

  /** The addon fails the open requests when it finalizes libpmix, and later answers go nowhere. */
  close(): void {
    this.#closed = true;
    queue.forget(this.#target);
  }

  async #answer(id: number, name: Exclude<Name, 'group'>, args: unknown[]): Promise<void> {
    const upcall = upcalls[name] as Upcall<unknown>;
    try {
      const request = upcall.request(...(args as [WireInfo[], WireProc]));
      const result = await (this.#handlers.get(name) ?? unsupported)(request);
      if (!this.#closed) void succeed(id, upcall.reply?.(result, request) ?? [0]);
    } catch (error) {
      if (!this.#closed) void fail(id, statusOfError(error, name));
    }
  }

  async #group(id: number, wire: WireGroup): Promise<void> {
    const number = wire[5] ?? -id;
    const round = this.#rounds.get(number) ?? { ids: [], contributions: [], decided: false };
    this.#rounds.set(number, round);
    round.ids.push(id);
    if (round.decided) return;

    let first = false;
    const decide = () => {
      first ||= !round.decided;
      round.decided = true;
      return first && !this.#closed;
    };
    try {
      const request = decodeGroupRequest(wire);
      round.contributions.push(request.contribution);
      const result = await (this.#handlers.get('group') ?? unsupported)(request);
      if (!decide()) return;
      await succeed(id, await groupReply(result, request, round.contributions));
    } catch (error) {
      if (!decide()) return;
      await fail(id, statusOfError(error, 'group'));
    }
    // That answer has released them all. These only close the addon's records.
    this.#rounds.delete(number);
    for (const other of round.ids) if (other !== id) void fail(other, statusTable.PMIX_ERROR);
  }
}
