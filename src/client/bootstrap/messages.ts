// The events of the portable bootstrap. Each carries one message as JSON.
import type { Proc } from '../../base/proc.js';
import type { WireProc } from '../../binding/addon.js';
import type { PmixEvent } from '../../role/events.js';
import type { Client } from '../client.js';

/** Far below PMIX_EXTERNAL_ERR_BASE, where applications start to count their own codes. */
export const eventCode = -1_886_218_616;

/** The version is part of the key, so that a message of another version is not even seen. */
const key = 'node.pmix.bootstrap.1';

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

export function send(client: Client, message: Message, to?: Proc): Promise<void> {
  return client.notifyEvent(eventCode, to ? 'PMIX_RANGE_CUSTOM' : 'PMIX_RANGE_SESSION', {
    PMIX_EVENT_DO_NOT_CACHE: true,
    PMIX_EVENT_NON_DEFAULT: true,
    PMIX_EVENT_CUSTOM_RANGE: to && [to],
    [key]: JSON.stringify(message),
  });
}

export function messageOf({ status, info }: PmixEvent): Message | undefined {
  const text = info[key];
  return status === eventCode && typeof text === 'string' ? (JSON.parse(text) as Message) : undefined;
}
