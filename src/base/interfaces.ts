import { networkInterfaces } from 'node:os';
import { PmixError } from './errors.js';
import { show } from './show.js';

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
