// The optional addon for UCX, and whether this process is to use it.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { PmixError } from '../base/errors.js';
import { attempt } from '../base/procfs.js';
import { show } from '../base/show.js';
import { addonFolder } from '../binding/addon-file.js';

/** What carries a link. native/ucx/engine.h has the same numbers, and says what each method does. */
export const reaches = { sharedMemory: 0, fabric: 1, fabricOrTcp: 2 } as const;
export type Reach = (typeof reaches)[keyof typeof reaches];

export interface Driver {
  /** `poll` writes its records here. */
  readonly inbox: Buffer;
  /** `sendFrame` sends the start of this. */
  readonly outbox: Buffer;
  open(id: number, reach: Reach): Buffer;
  connect(id: number, address: Uint8Array, peersId: number): void;
  close(id: number): void;
  sendFrame(id: number, length: number, ticket: number): boolean;
  sendBody(id: number, body: Uint8Array, ticket: number): boolean;
  receiveBody(id: number, body: Uint8Array, ticket: number): boolean;
  poll(microseconds: number): number;
  arm(): boolean;
  stop(): void;
}

interface Addon {
  load(name: string): { path: string; version: string };
  Driver: new (wake: () => void) => Driver;
}

export interface Ucx {
  path: string;
  version: string;
  Driver: Addon['Driver'];
  /** What it has for other nodes, if anything. */
  far: Reach | undefined;
}

export interface TransportChoice {
  forced: 'ucx' | 'tcp' | undefined;
  /** UCX, or why it is not used. */
  ucx: Ucx | string;
}

const soname = 'libucp.so.0';

function loadUcx(isForced: boolean): Ucx {
  const file = join(addonFolder, 'ucx.so');
  if (!existsSync(file)) throw new Error('this package was built without the headers of UCX');
  const addon = { exports: {} as Addon };
  process.dlopen(addon, file);
  const { NODE_PMIX_UCX: named, CONDA_PREFIX: prefix } = process.env;
  const ofConda = prefix && join(prefix, 'lib', soname);
  const library = addon.exports.load(named || (ofConda && existsSync(ofConda) ? ofConda : soname));
  const hasFabric = !!attempt(() => readdirSync('/sys/class/infiniband').length);
  const far = isForced ? reaches.fabricOrTcp : hasFabric ? reaches.fabric : undefined;
  return { ...library, Driver: addon.exports.Driver, far };
}

export function chooseTransport(operation: string): TransportChoice {
  const forced = process.env['NODE_PMIX_TRANSPORT'] || undefined;
  if (forced === 'tcp') return { forced, ucx: 'NODE_PMIX_TRANSPORT is tcp' };
  if (forced !== undefined && forced !== 'ucx') {
    const detail = `NODE_PMIX_TRANSPORT takes ucx or tcp; got ${show(forced)}.`;
    throw new PmixError('PMIX_ERR_BAD_PARAM', { operation, detail });
  }
  try {
    return { forced, ucx: loadUcx(forced === 'ucx') };
  } catch (cause) {
    const { message } = cause as Error;
    if (!forced) return { forced, ucx: message };
    const detail =
      `NODE_PMIX_TRANSPORT is ucx, but ${message}. Install UCX 1.12 or later, set NODE_PMIX_UCX to the path of ` +
      `its ${soname}, or unset NODE_PMIX_TRANSPORT.`;
    throw new PmixError('PMIX_ERR_NOT_AVAILABLE', { operation, detail, cause });
  }
}
