// `put` returns at once. Its outcome is collected here, and reported by the next commit.
import type { WireValue } from '../native.js';
import { start, unwrap } from '../core/calls.js';
import { PmixError } from '../core/errors.js';
import { onRestart } from '../core/lifecycle.js';
import { show } from '../core/show.js';

let latest: Promise<void> | undefined;
let failure: { key: string; status: number } | undefined;
let uncommitted = false;

onRestart(() => {
  failure = undefined;
  uncommitted = false;
});

export function put(scope: number, key: string, value: WireValue): void {
  const stored = start('put', [scope, key, value]).then(({ status }) => {
    if (status !== 0) failure ??= { key, status };
    if (latest === stored) latest = undefined;
  });
  latest = stored;
  uncommitted = true;
}

/** Puts run in order, so the latest stands for all. */
export const afterPuts = <T>(work: () => Promise<T>): Promise<T> => (latest ? latest.then(work) : work());

export async function commit(operation: string): Promise<void> {
  uncommitted = false;
  const outcome = await start('commit', []);
  if (failure) {
    const { key, status } = failure;
    failure = undefined;
    throw new PmixError(status, { operation, detail: `libpmix refused the earlier put of ${show(key)}.` });
  }
  unwrap(outcome, operation);
}

export async function commitIfNeeded(operation: string): Promise<void> {
  if (uncommitted) await commit(operation);
}
