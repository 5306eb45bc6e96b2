// Reading values: one, or many in one crossing to libpmix.
import { PmixError } from '../base/errors.js';
import { infoFlags, ranks } from '../base/generated/constants.js';
import { statusTable } from '../base/generated/statuses.js';
import { decodeProc, encodeProc, Proc, type WireProc } from '../base/proc.js';
import { show } from '../base/show.js';
import type { WireInfo, WireValue } from '../binding/addon.js';
import type { Outcome } from '../binding/operations.js';
import {
  attributeNamed,
  attributeOf,
  type Attribute,
  type AttributeName,
  type AttributeValue,
} from '../codec/attributes.js';
import { decodeValue } from '../codec/decode.js';
import { directive, filledIn, replacing, split, without } from '../codec/directives.js';
import { encodeDirectives } from '../codec/encode.js';
import { libraryHas } from '../quirks/index.js';
import type { Stakes } from '../runtime/calls.js';
import type { Groups } from '../runtime/groups.js';
import type { Runtime } from '../runtime/runtime.js';
import { GetTurns } from './get-turns.js';

export interface Wanted {
  proc: WireProc;
  attribute: Attribute;
  /** The group whose rank named the process, if one did. */
  group?: string | undefined;
}

/** A value, or the status that says why there is none. */
export type Found = WireValue | number;

export function encodeWanted(groups: Groups, proc: unknown, key: unknown): Wanted {
  const named = encodeProc(proc);
  const group = groups.members.has(named[0]) ? named[0] : undefined;
  return { proc: group ? groups.translate(named) : named, group, attribute: attributeOf(key) };
}

export function encodeGetDirectives(directives: unknown): WireInfo[] {
  const info = encodeDirectives(directives);
  for (const name of ['PMIX_GET_POINTER_VALUES', 'PMIX_GET_STATIC_VALUES'] as const) {
    if (directive(info, name) !== undefined) {
      throw new TypeError(`${name} is about C's memory, and JavaScript always gets a copy. Leave it out`);
    }
  }
  // libpmix honours PMIX_SESSION_INFO only as the first directive.
  return info.length < 2 ? info : split(info, 'PMIX_SESSION_INFO').flat();
}

/**
 * A client keeps what it has fetched, and with the shared-memory store PMIX_GET_REFRESH_CACHE leaves that copy
 * as it is. A get that names a scope misses the copy, asks the server, and replaces it.
 */
export const pastTheCache = (scope: 'PMIX_LOCAL' | 'PMIX_REMOTE'): WireInfo[] =>
  encodeDirectives({ PMIX_DATA_SCOPE: scope, PMIX_IMMEDIATE: true });

/** Has the server ask the owner's node again, which it does only for a get with a scope. */
export const fromOtherNode = (): WireInfo[] =>
  encodeDirectives({ PMIX_GET_REFRESH_CACHE: true, PMIX_DATA_SCOPE: 'PMIX_REMOTE' });

/** Reads what this process has fetched, which a store in shared memory would hide. */
export const fromOwnStore = (info: readonly WireInfo[]): WireInfo[] =>
  filledIn(info, { PMIX_DATA_SCOPE: 'PMIX_INTERNAL', PMIX_OPTIONAL: true });

/** A get of a job's attribute needs none of its processes. */
const owners = (procs: readonly WireProc[]): Stakes => ({
  needs: () => procs.map(decodeProc).filter(({ isWildcard }) => !isWildcard),
});

/** On libpmix 5 and 6 the non-blocking get crashes on the questions that the library answers by itself. */
export const isAboutLibrary = ({ proc, attribute: { name } }: Wanted) =>
  proc[1] === ranks.PMIX_RANK_INVALID || name === 'PMIX_VERSION_NUMERIC';

const isOfJob = ({ proc }: Wanted) => proc[1] === ranks.PMIX_RANK_WILDCARD;

const isQualified = (info: readonly WireInfo[]) =>
  info.some(([, flags]) => flags & infoFlags.PMIX_INFO_QUALIFIER);

/** The non-blocking get blocks its caller while it refreshes the cache. */
const goesAlone = (info: readonly WireInfo[]) =>
  directive(info, 'PMIX_GET_REFRESH_CACHE') !== undefined || isQualified(info);

/** Whether a get goes to the server although the cache has a value. */
const seeksLater = (info: readonly WireInfo[]) =>
  info.length > 0 &&
  !directive(info, 'PMIX_OPTIONAL') &&
  (directive(info, 'PMIX_DATA_SCOPE') !== undefined || !!directive(info, 'PMIX_GET_REFRESH_CACHE'));

const found = ({ status, payload }: Outcome<WireValue | null>): Found =>
  status === 0 && payload ? payload : status || statusTable.PMIX_ERROR;

export class Gets {
  #underWay = 0;
  #begun = 0;
  readonly #turns = new GetTurns();

  constructor(private readonly runtime: Pick<Runtime, 'calls' | 'self' | 'role'>) {}

  async one(wanted: Wanted, info: readonly WireInfo[]): Promise<Found> {
    if (directive(info, 'PMIX_GET_REFRESH_CACHE') && !wanted.attribute.key.startsWith('pmix')) {
      const { status } = await this.#start(wanted, pastTheCache('PMIX_LOCAL'));
      if (status !== 0) await this.#start(wanted, pastTheCache('PMIX_REMOTE'));
    }
    const started = this.#start(wanted, info);
    const [accompanied, turn] = [this.#underWay++ > 0, ++this.#begun];
    const result = found(await started);
    this.#underWay--;
    const isMiss =
      result === statusTable.PMIX_ERR_NOT_FOUND || result === statusTable.PMIX_ERR_INVALID_NAMESPACE;
    if (!isMiss || (!accompanied && turn === this.#begun)) return result;
    // Gets to one peer or job share one request, whose answer can lack the other key or be older than its commit.
    return found(await this.#start(wanted, info));
  }

  /** An attribute of this process's job, during init. */
  async ofJob<Name extends AttributeName>(name: Name): Promise<AttributeValue<Name>> {
    const wanted = { proc: encodeProc(new Proc(this.runtime.self.nspace)), attribute: attributeNamed(name) };
    const value = valueOrThrow(await this.one(wanted, []), wanted, 'init');
    return decodeValue(value, wanted.attribute) as AttributeValue<Name>;
  }

  /** An attribute of any job, if this node's server has it. */
  async knownHere<Name extends AttributeName>(nspace: string, name: Name) {
    const wanted = { proc: encodeProc(new Proc(nspace)), attribute: attributeNamed(name) };
    const found = await this.one(wanted, encodeDirectives({ PMIX_IMMEDIATE: true }));
    return typeof found === 'number'
      ? undefined
      : (decodeValue(found, wanted.attribute) as AttributeValue<Name>);
  }

  async many(wanted: readonly Wanted[], info: readonly WireInfo[]): Promise<Found[]> {
    if (libraryHas('sharedGetIsFreedTwice') || goesAlone(info) || wanted.some(isAboutLibrary))
      return this.#inTurn(wanted, info);
    const isWildcard = wanted.some(isOfJob);
    if (isWildcard && !wanted.every(isOfJob))
      return readApart(wanted, isOfJob, (part) => this.many(part, info));
    const places = new Map<WireProc, number>();
    const indexes = wanted.map(({ proc }) => places.get(proc) ?? places.set(proc, places.size).size - 1);
    const [procs, keys] = [[...places.keys()], wanted.map(({ attribute }) => attribute.key)];
    // One by one, those that are cached need not wait.
    if (isWildcard && procs.some(([job]) => this.#turns.holdsUpWildcard(job)))
      return this.#inTurn(wanted, info);
    const start = () => this.runtime.calls.start('getMany', [procs, indexes, keys, info], owners(procs));
    const started = isWildcard
      ? this.#turns.ofWildcards(procs, start)
      : this.#turns.ofRanks(procs, seeksLater(info), start);
    this.#underWay++;
    this.#begun++;
    const { status, payload: results } = await started;
    this.#underWay--;
    // The process that has ended may be one that has answered.
    if (status === statusTable.PMIX_ERR_PROC_ABORTED) return this.#inTurn(wanted, info);
    if (status !== 0) return wanted.map(() => status);
    for (let index = 0; index < results.length; index++) {
      if (results[index] !== statusTable.PMIX_ERR_NOT_FOUND) continue;
      results[index] = await this.one(wanted[index]!, info);
      // The call fails on this one, and asking again for each of the others would only delay that.
      if (typeof results[index] === 'number') break;
    }
    return results;
  }

  /** Of what the cache has of one process, these keys' values. Null for those that only a get by key can tell. */
  async select(proc: WireProc, keys: string[]): Promise<Array<WireValue | null>> {
    // The shared-memory store gives collected values only for the global scope.
    const scope = libraryHas('globalScopeListsNothing') ? undefined : 'PMIX_GLOBAL';
    const cached = encodeDirectives({ PMIX_DATA_SCOPE: scope, PMIX_OPTIONAL: true });
    return (await this.runtime.calls.start('getSelection', [proc, keys, cached])).payload ?? [];
  }

  /** A process that has ended fails the call, so that status stands for those after it too. */
  async #inTurn(wanted: readonly Wanted[], info: readonly WireInfo[]): Promise<Found[]> {
    const results: Found[] = [];
    for (const one of wanted) {
      const last = results.at(-1);
      results.push(last === statusTable.PMIX_ERR_PROC_ABORTED ? last : await this.one(one, info));
    }
    return results;
  }

  #start(wanted: Wanted, info: readonly WireInfo[]): Promise<Outcome<WireValue | null>> {
    if (directive(info, 'PMIX_OPTIONAL')) return this.#ask(wanted, info);
    const ask = () => this.#ask(wanted, info);
    if (!isOfJob(wanted)) return this.#turns.ofRanks([wanted.proc], seeksLater(info), ask);
    const inTurn = () => this.#turns.ofWildcards([wanted.proc], ask);
    if (!this.#turns.holdsUpWildcard(wanted.proc[0])) return inTurn();
    // A get from a rank can wait long for its key.
    const cached = this.#ask(wanted, replacing(info, { PMIX_OPTIONAL: true }));
    return cached.then((outcome) => (outcome.status === 0 ? outcome : inTurn()));
  }

  /** Where shared gets crash, this looks in the cache at once, and asks the server in its turn. */
  #ask(wanted: Wanted, given: readonly WireInfo[]): Promise<Outcome<WireValue | null>> {
    const {
      proc,
      attribute: { key },
    } = wanted;
    const { calls, self, role } = this.runtime;
    const info = libraryHas('refreshIsRefused') ? without(given, 'PMIX_GET_REFRESH_CACHE') : given;
    const owner = owners([proc]);
    if (isAboutLibrary(wanted))
      return calls.start('getBlocking', [proc, key, replacing(info, { PMIX_OPTIONAL: true })], owner);
    const ask = (how: readonly WireInfo[]) =>
      goesAlone(how)
        ? calls.start(
            'getAlone',
            [proc, key, how, isQualified(how) && libraryHas('lendsQualifiedValue')],
            owner,
          )
        : calls.start('get', [proc, key, how], owner);
    if (!libraryHas('sharedGetIsFreedTwice') || directive(info, 'PMIX_OPTIONAL')) return ask(info);
    // libpmix asks for another job's attribute as if it were that of all its ranks.
    const coversJob = key.startsWith('pmix') && (role !== 'client' || proc[0] !== self.nspace);
    return ask(replacing(info, { PMIX_OPTIONAL: true })).then((cached) =>
      cached.status === statusTable.PMIX_ERR_NOT_FOUND
        ? calls.start('getInTurn', [proc, key, without(info, 'PMIX_GET_REFRESH_CACHE'), coversJob], owner)
        : cached,
    );
  }
}

/** Reads those that are `chosen` and then the others, and returns the results in the order of `wanted`. */
export async function readApart(
  wanted: readonly Wanted[],
  isChosen: (one: Wanted) => boolean,
  read: (part: readonly Wanted[], chosen: boolean) => Promise<Found[]>,
): Promise<Found[]> {
  const marks = wanted.map(isChosen);
  if (!marks.includes(true)) return read(wanted, false);
  const partOf = (mark: boolean) => wanted.filter((_, at) => marks[at] === mark);
  const chosen = (await read(partOf(true), true)).reverse();
  const others = (await read(partOf(false), false)).reverse();
  return marks.map((mark) => (mark ? chosen : others).pop()!);
}

export function valueOrThrow(result: Found, { proc, attribute }: Wanted, operation: string): WireValue {
  if (typeof result !== 'number') return result;
  const missing = result === statusTable.PMIX_ERR_NOT_FOUND;
  const hint = attribute.key.startsWith('pmix')
    ? "Job-wide attributes are read from the job's wildcard, and a launcher need not provide every attribute."
    : 'A value can be read once its owner has put and committed it; a fence makes sure of that.';
  const detail = missing ? `${String(decodeProc(proc))} has no ${show(attribute.name)}. ${hint}` : undefined;
  throw new PmixError(result, { operation, detail });
}
