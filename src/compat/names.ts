// Keys and status numbers that changed between versions of libpmix.
import { olderKeys } from '../base/generated/attributes.js';
import { olderStatuses } from '../base/generated/statuses.js';
import { majorOf } from '../base/release.js';
import { libraryRelease } from '../quirks/index.js';

const keys = new Map<string, { before: number; key: string }>(Object.entries(olderKeys));
const statuses = new Map<string, { before: number; status: number }>(Object.entries(olderStatuses));

const isBefore = (major: number) => majorOf(libraryRelease()) < major;

/** The attribute's key, where the loaded library does not use the newest. */
export function keyOnThisLibrary(name: string): string | undefined {
  const older = keys.get(name);
  return older && isBefore(older.before) ? older.key : undefined;
}

/** The status's number, where the loaded library does not use the newest. */
export function statusOnThisLibrary(name: string): number | undefined {
  const older = statuses.get(name);
  return older && isBefore(older.before) ? older.status : undefined;
}

export function statusFromThisLibrary(status: number): keyof typeof olderStatuses | undefined {
  for (const name of statuses.keys()) {
    if (statusOnThisLibrary(name) === status) return name as keyof typeof olderStatuses;
  }
  return undefined;
}
