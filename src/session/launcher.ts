// Questions to a launcher that may have no answer to them.
import { hasCode } from '../base/errors.js';
import type { Client } from '../client/client.js';
import type { AttributeName, DirectiveObject } from '../codec/attributes.js';
import { launcherHas } from '../quirks/index.js';
import type { ProcessInfo } from '../role/inspect.js';
import { queryOne } from '../role/queries.js';
import type { Tool } from '../tool/tool.js';

export type Handle = Client | Tool;

/** Turns the ways in which launchers say "I do not know" into undefined. PRRTE's is BAD_PARAM. */
export function unanswered(error: unknown): undefined {
  const codes = ['PMIX_ERR_NOT_FOUND', 'PMIX_ERR_NOT_SUPPORTED', 'PMIX_ERR_BAD_PARAM'] as const;
  if (hasCode(error, ...codes, 'PMIX_ERR_INVALID_NAMESPACE')) return undefined;
  throw error;
}

export const canAsk = (pmix: Handle): boolean => !pmix.runtime.isAlone && !launcherHas('queriesHang');

export async function askLauncher<Key extends AttributeName>(
  pmix: Handle,
  key: Key,
  qualifiers?: DirectiveObject,
) {
  const deadline = pmix.begin('queryInfo', []);
  return canAsk(pmix) ? queryOne(pmix, deadline, key, qualifiers).catch(unanswered) : undefined;
}

/** Empty for a job of which the launcher has no table. */
export async function processesOf(pmix: Handle, nspace: string): Promise<ProcessInfo[]> {
  const deadline = pmix.begin('queryInfo', []);
  if (!canAsk(pmix)) return [];
  return (await pmix.inspect(deadline).table(nspace).catch(unanswered)) ?? [];
}
