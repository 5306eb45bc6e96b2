import { hash } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';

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
