import { hostname, networkInterfaces } from 'node:os';

/** Without its domain, as libpmix has it, unless it is an address. `isIP` takes 2 ms to compile its patterns. */
export const nodeName = (): string =>
  /^[\d.]+$|:/.test(hostname()) ? hostname() : hostname().split('.')[0]!;

/** `host` is a name, with or without a domain, or an address. */
export function isThisNode(host: string): boolean {
  const name = host.toLowerCase().replace(/^\[|\]$/g, '');
  if (['localhost', '127', nodeName().toLowerCase()].some((own) => `${name}.`.startsWith(`${own}.`)))
    return true;
  return Object.values(networkInterfaces()).some((list) => list?.some(({ address }) => address === name));
}
