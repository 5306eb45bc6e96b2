// Names that all members work out alike, without asking each other.
import { hash } from 'node:crypto';
import type { Proc } from '../base/proc.js';
import { native } from '../binding/addon.js';

export const digest = (...facts: unknown[]): string =>
  hash('sha1', JSON.stringify(facts), 'base64url').slice(0, 16);

/** A group id that starts like `label`. Launchers list groups with commas between them. */
export const idOf = (label: string, ...facts: unknown[]): string =>
  `${label.slice(0, 64).replaceAll(/[^\w.:/-]/g, '_')}#${digest(label, ...facts)}`;

/** The id for the next communicator of these members under this tag. Its members all count alike, through all their inits. */
export function nextId(tag: string, members: readonly Proc[]): string {
  const key = digest(tag, members.map(String));
  return idOf(tag, key, native.count(`communicators ${key}`, 1));
}

/** An id as a whole number from 2^52 up, far from those that launchers give as context ids. */
export const numberOf = (id: string): number => 2 ** 52 + parseInt(hash('sha1', id).slice(0, 13), 16);
