// `put` returns at once. Its outcome is collected here, and reported by the next commit.
import { PmixError } from '../base/errors.js';
import { scopes } from '../base/generated/constants.js';
import { show } from '../base/show.js';
import type { WireValue } from '../binding/addon.js';
import { isSingleton } from '../client/startup.js';
import { interimFor } from '../codec/transport.js';
import { losesResizedValues } from '../compat/ds21.js';
import { start, unwrap } from './calls.js';
import { checkSize, sizeOf } from './message-size.js';
import { onRestart } from './runtime.js';

let latest: Promise<void> | undefined;
let failure: { key: string; status: number } | undefined;
let uncommitted = false;
const sizes = new Map<string, number>();
let total = 0;
/** Whether each key of the user's has been put more than once. */
const usersKeys = new Map<string, boolean>();
/** Values that replace others and that the server might take for unchanged, each with what shows the change. */
const replacements = new Map<string, { scope: number; value: WireValue; interim: WireValue }>();

onRestart(() => {
  failure = undefined;
  uncommitted = false;
  sizes.clear();
  total = 0;
  usersKeys.clear();
  replacements.clear();
});

/** A commit sends the latest value of every key in one message, a global one twice. */
function reserve(scope: number, key: string, value: WireValue): void {
  if (scope === scopes.PMIX_INTERNAL) return;
  const size = sizeOf([key, value]) * (scope === scopes.PMIX_GLOBAL ? 2 : 1);
  const grown = total + size - (sizes.get(key) ?? 0);
  checkSize(grown, () => `With ${show(key)}, all that this process has put (PMIX_GLOBAL values count twice)`);
  total = grown;
  sizes.set(key, size);
}

export function put(scope: number, key: string, value: WireValue): void {
  reserve(scope, key, value);
  const stored = start('put', [scope, key, value]).then(({ status }) => {
    if (status !== 0) failure ??= { key, status };
    if (latest === stored) latest = undefined;
  });
  latest = stored;
  uncommitted = true;
}

/** A put that counts even if the key has a value already. */
export function replace(scope: number, key: string, value: WireValue): void {
  const interim = usersKeys.has(key) && !losesResizedValues() && interimFor(value);
  usersKeys.set(key, usersKeys.has(key));
  replacements.delete(key);
  if (interim) put(scope, key, interim);
  put(scope, key, value);
  if (interim) replacements.set(key, { scope, value, interim });
}

export const wasReplaced = (key: string): boolean => usersKeys.get(key) === true;

/** Puts run in order, so the latest stands for all. */
export const afterPuts = <T>(work: () => Promise<T>): Promise<T> => (latest ? latest.then(work) : work());

export async function commit(operation: string): Promise<void> {
  if (replacements.size > 0) {
    for (const [key, { scope, interim }] of replacements) put(scope, key, interim);
    void start('commit', []);
    for (const [key, { scope, value }] of replacements) put(scope, key, value);
    replacements.clear();
  }
  uncommitted = false;
  const outcome = await start('commit', []);
  if (failure) {
    const { key, status } = failure;
    failure = undefined;
    throw new PmixError(status, { operation, detail: `libpmix refused the earlier put of ${show(key)}.` });
  }
  if (!isSingleton()) unwrap(outcome, operation);
}

let committing: Promise<void> | undefined;

/** Calls resolve in order, also those that have nothing to commit themselves. */
export async function commitIfNeeded(operation: string): Promise<void> {
  if (uncommitted) committing = commit(operation);
  const awaited = committing;
  try {
    await (awaited ?? latest);
  } finally {
    if (committing === awaited) committing = undefined;
  }
}
