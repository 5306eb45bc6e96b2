// This thread's endpoint, which its sessions share, and how others learn its address through PMIx.
import { absent } from '../base/errors.js';
import { scopes } from '../base/generated/constants.js';
import type { Proc } from '../base/proc.js';
import { native } from '../binding/addon.js';
import type { Client } from '../client/client.js';
import { typeCodes } from '../codec/types.js';
import type { Address } from '../links/address.js';
import { Endpoint } from '../links/endpoint.js';
import { Router } from '../links/router.js';
import type { Network } from './messaging/channel.js';
import { frames } from './messaging/frames.js';

/** What a session's communicators run on. */
export interface Owner extends Network {
  client: Client;
}

/** Threads that have endpoints at the same time use different keys, the lowest that are free. */
const keyOf = (slot: number) => `node.pmix.address.1.${slot}`;

function takeSlot(): number {
  for (let slot = 0; ; slot++) {
    if (native.count(keyOf(slot), 1) === 1) return slot;
    native.count(keyOf(slot), -1);
  }
}

/** PMIx has no answer for a process that is not bound within one package. */
async function nearestInterfaces(client: Client): Promise<string[]> {
  const network = { PMIX_DEVICE_TYPE: 'PMIX_DEVTYPE_NETWORK' } as const;
  const devices = await client.computeDistances(null, null, network).catch(() => []);
  return devices.map(({ osName }) => osName ?? '');
}

async function open(client: Client, operation: string): Promise<Network & { close(): void }> {
  const { puts } = client.runtime;
  const router = new Router(({ type }) => type !== frames.word && type !== frames.lastWord);
  const endpoint = await Endpoint.open(router, () => nearestInterfaces(client), operation);
  const key = keyOf(takeSlot());
  const users: Network['users'] = new Set();
  // Without a goodbye, the others take the end of a link for a failure.
  const onExit = (status: number) => status === 0 && [...users, endpoint].forEach((one) => one.close());
  const close = () => {
    process.off('exit', onExit);
    native.count(key, -1);
    endpoint.close();
  };
  process.prependListener('exit', onExit);
  try {
    puts.replace(scopes.PMIX_GLOBAL, key, [typeCodes.string, JSON.stringify(endpoint.address)]);
    await puts.commit(operation);
  } catch (error) {
    close();
    throw error;
  }
  return { endpoint, router, users, close };
}

export class Networks {
  #opening: ReturnType<typeof open> | undefined;
  readonly #holders = new Set<Client>();

  /** It stays open at least as long as `client`. */
  async openFor(client: Client, operation: string): Promise<Owner> {
    const opening = (this.#opening ??= open(client, operation));
    if (!this.#holders.has(client)) client.own({ close: () => this.#release(client) });
    this.#holders.add(client);
    try {
      const { endpoint, router, users } = await opening;
      client.checkOpen(operation);
      return { client, endpoint, router, users };
    } catch (error) {
      await opening.catch(() => this.#opening === opening && (this.#opening = undefined));
      throw error;
    }
  }

  async #release(client: Client): Promise<void> {
    const opening = this.#opening;
    if (!this.#holders.delete(client) || this.#holders.size > 0) return;
    this.#opening = undefined;
    // By then the session's communicators have been closed.
    (await opening)?.close();
  }
}

/** In seconds. A get waits for a key only if it has a limit. */
const noLimit = 2 ** 31 - 1;

/** Waits for a process's first address. It may be that of an endpoint that has been closed since. */
export async function firstAddress(client: Client, proc: Proc, signal: AbortSignal): Promise<Address> {
  return JSON.parse(
    (await client.get(proc, keyOf(0), { PMIX_TIMEOUT: noLimit }, { signal })) as string,
  ) as Address;
}

/** Those of all its threads, fetched anew. */
export async function latestAddresses(client: Client, proc: Proc, signal: AbortSignal): Promise<Address[]> {
  const addresses: Address[] = [];
  for (let slot = 0; ; slot++) {
    const how = { PMIX_GET_REFRESH_CACHE: slot === 0 || undefined, PMIX_IMMEDIATE: true };
    const text = await client.get(proc, keyOf(slot), how, { signal }).catch(absent);
    if (text === undefined) return addresses;
    addresses.push(JSON.parse(text as string) as Address);
  }
}
