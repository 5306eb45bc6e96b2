// The messages of the portable bootstrap.
import type { WireProc } from '../../base/proc.js';
import { statusNumber } from '../../base/statuses.js';
import { isProc, isText, listOf, Protocol, withFields, type Check } from '../../role/protocol.js';

/** A leader, to everyone. It counts for those whose nonces are in `heard`, which proves it recent. */
export interface Offer {
  kind: 'offer';
  leaders: number;
  added: WireProc[];
  order: WireProc[];
  heard: string[];
}

/** The first leader, to everyone, once it has all offers: who is there? `offers` are the leaders' nonces. */
export interface Roll {
  kind: 'roll';
  offers: string[];
  members: WireProc[];
}

/** The first leader, to everyone, once all have answered. `nonces` are the members', in order. */
export interface Go {
  kind: 'go';
  members: WireProc[];
  nonces: string[];
}

/** The attempt is over for the leaders with these nonces and for these members. */
export interface Failure {
  kind: 'failure';
  status: number;
  detail: string;
  offers: string[];
  members: WireProc[];
}

export type Body =
  | Offer
  | Roll
  | Go
  | Failure
  // A member's answer to the roll of these offers.
  | { kind: 'here'; offers: string[] }
  // The sender has stopped waiting, and may come again.
  | { kind: 'withdraw' }
  // A member that no roll has named, to everyone.
  | { kind: 'ask' }
  // The first leader of a group that exists, to an asker with this nonce that is not in it.
  | { kind: 'stranger'; asker: string };

/** `nonce` is new for each call of each participant. */
export type Message = Body & { id: string; from: WireProc; nonce: string };

const isCount: Check = (field) => Number.isInteger(field) && (field as number) > 0;
const isFailure: Check = (field) => field !== 0 && statusNumber(field as number) === field;
const [texts, procs] = [listOf(isText), listOf(isProc)];

const fields: { [Kind in Body as Kind['kind']]: Record<Exclude<keyof Kind, 'kind'>, Check> } = {
  offer: { leaders: isCount, added: procs, order: procs, heard: texts },
  roll: { offers: texts, members: procs },
  go: { members: procs, nonces: texts },
  failure: { status: isFailure, detail: isText, offers: texts, members: procs },
  here: { offers: texts },
  withdraw: {},
  ask: {},
  stranger: { asker: isText },
};

const isFromSomeone = withFields({ id: isText, from: isProc, nonce: isText });
const checks = new Map(Object.entries(fields).map(([kind, own]) => [kind, withFields(own)]));

const isMessage: Check = (message) =>
  isFromSomeone(message) && !!checks.get((message as Body).kind)?.(message);

/** The code is far below PMIX_EXTERNAL_ERR_BASE, where applications start to count their own. */
export const bootstrap = new Protocol<Message[]>(-1_886_218_616, 'node.pmix.bootstrap.2', listOf(isMessage));
