// Questions to a launcher that may have no answer to them.
import { queriesHang } from '../compat/launchers.js';
import type { AttributeName, AttributeValue, DirectiveObject } from '../core/attributes.js';
import type { CallOptions } from '../core/calls.js';
import { hasCode } from '../core/errors.js';
import type { Requester } from '../core/requester.js';
import type { ProcInfo } from '../core/structs.js';

/** Turns the ways in which launchers say "I do not know" into undefined. PRRTE's is BAD_PARAM. */
export function unknown(error: unknown): undefined {
  const codes = ['PMIX_ERR_NOT_FOUND', 'PMIX_ERR_NOT_SUPPORTED', 'PMIX_ERR_BAD_PARAM'] as const;
  if (hasCode(error, ...codes, 'PMIX_ERR_INVALID_NAMESPACE')) return undefined;
  throw error;
}

export async function ask<Key extends AttributeName>(
  pmix: Requester,
  key: Key,
  qualifiers: DirectiveObject = {},
  options?: CallOptions,
): Promise<AttributeValue<Key> | undefined> {
  if (queriesHang()) return undefined;
  const query = { keys: [key], qualifiers: { ...qualifiers, PMIX_QUERY_REFRESH_CACHE: true } };
  const info = await pmix.queryInfo([query], options).catch(unknown);
  return (info?.[key] ?? info?.PMIX_QUERY_RESULTS?.[key] ?? undefined) as AttributeValue<Key> | undefined;
}

/** The Standard says an array, and launchers answer with one string. */
export const namesIn = (answer: string | readonly string[] | undefined): string[] => [
  ...new Set((typeof answer === 'string' ? answer.split(',') : (answer ?? [])).filter(Boolean)),
];

export const procTable = (
  pmix: Requester,
  nspace: string,
  options?: CallOptions,
): Promise<readonly ProcInfo[] | undefined> =>
  ask(pmix, 'PMIX_QUERY_PROC_TABLE', { PMIX_NSPACE: nspace }, options);
