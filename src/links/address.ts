import { hash } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { PmixError } from '../base/errors.js';
import { show } from '../base/show.js';

/** What the two ends of a link tell each other about themselves. */
export interface Identity {
  id: string;
  /** The same for processes that share loopback and can share memory. */
  node: string;
  /** Whether it has UCX for its own node, and for others. */
  ucx: [near: boolean, far: boolean];
  /** Whether it takes nothing else. */
  needsUcx: boolean;
}

/** How to reach an endpoint. Whoever has it is let in, so it travels only through PMIx, links and private files. */
export interface Address extends Identity {
  key: string;
  /** The first is for its own node, and the others for other nodes, best first. */
  hosts: string[];
  port: number;
}

export function ownNode(): string {
  const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8');
  const spaces = ['net', 'pid'].map((name) => readlinkSync(`/proc/self/ns/${name}`));
  return hash('sha1', [boot, ...spaces, process.geteuid?.()].join(), 'base64url').slice(0, 12);
}

export const sharesUcx = (a: Identity, b: Identity): boolean =>
  a.node === b.node ? a.ucx[0] && b.ucx[0] : a.ucx[1] && b.ucx[1];

/** By interface, one address that other nodes could use: IPv4, or else IPv6. */
function usableInterfaces(): Map<string, string> {
  const usable = Object.entries(networkInterfaces()).flatMap(([name, addresses = []]) => {
    const best = addresses.find(({ family }) => family === 'IPv4') ?? addresses.find((one) => !one.scopeid);
    return best ? [[name, best.address] as const] : [];
  });
  return new Map(usable);
}

/** Where to listen, and what to tell others. `nearestFirst` names interfaces, and is asked only if there is a choice. */
export async function chooseHosts(
  nearestFirst: () => Promise<string[]>,
  operation: string,
): Promise<{ listenOn: string | undefined; hosts: string[] }> {
  const interfaces = usableInterfaces();
  const named = process.env['NODE_PMIX_INTERFACE'];
  if (named) {
    const host = interfaces.get(named);
    if (host) return { listenOn: host, hosts: [host, host] };
    const detail = `NODE_PMIX_INTERFACE is ${show(named)}, but this node has ${[...interfaces.keys()].join(', ')}.`;
    throw new PmixError('PMIX_ERR_BAD_PARAM', { operation, detail });
  }
  const loopback = interfaces.get('lo') ?? '127.0.0.1';
  interfaces.delete('lo');
  const names = new Set([...(interfaces.size > 1 ? await nearestFirst() : []), ...interfaces.keys()]);
  const hosts = [...names].flatMap((name) => interfaces.get(name) ?? []);
  return { listenOn: undefined, hosts: [loopback, ...(hosts.length > 0 ? hosts : [loopback])] };
}
