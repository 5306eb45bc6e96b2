// Questions to a launcher that may have no answer to them.
import { hasCode, PmixError } from '../base/errors.js';
import type { Client } from '../client/client.js';
import { missingLauncher } from '../client/startup.js';
import type { AttributeName, AttributeValue, DirectiveObject } from '../codec/attributes.js';
import { queriesHang } from '../quirks/open-mpi.js';
import { ask as query } from '../role/queries.js';
import { parseUri, type ServerInfo } from '../tool/discover.js';
import { tableOf, type ProcessInfo } from '../tool/inspect.js';
import { serverAt } from '../tool/locate.js';
import type { Tool } from '../tool/tool.js';

export type Handle = Client | Tool;

/** Turns the ways in which launchers say "I do not know" into undefined. PRRTE's is BAD_PARAM. */
export function unknown(error: unknown): undefined {
  const codes = ['PMIX_ERR_NOT_FOUND', 'PMIX_ERR_NOT_SUPPORTED', 'PMIX_ERR_BAD_PARAM'] as const;
  if (hasCode(error, ...codes, 'PMIX_ERR_INVALID_NAMESPACE')) return undefined;
  throw error;
}

export const canAsk = (pmix: Handle): boolean => 'server' in pmix || !(missingLauncher() || queriesHang());

export async function ask<Key extends AttributeName>(
  pmix: Handle,
  key: Key,
  qualifiers: DirectiveObject = {},
): Promise<AttributeValue<Key> | undefined> {
  const wait = pmix.begin('queryInfo', []);
  if (!canAsk(pmix)) return undefined;
  return ((await query(key, qualifiers, wait).catch(unknown)) ?? undefined) as
    AttributeValue<Key> | undefined;
}

/** The Standard says an array, and launchers answer with one string. */
export const namesIn = (answer: string | readonly string[] | undefined): string[] => [
  ...new Set((typeof answer === 'string' ? answer.split(',') : (answer ?? [])).filter(Boolean)),
];

let ownServer: Promise<ServerInfo> | undefined;

export async function serverOf(pmix: Handle): Promise<ServerInfo> {
  if ('server' in pmix) {
    if (pmix.server) return pmix.server;
    throw new PmixError('PMIX_ERR_UNREACH', { detail: 'This tool has no server. Call attachToServer.' });
  }
  const uri = process.env['PMIX_SERVER_URI41'] ?? process.env['PMIX_SERVER_URI4'] ?? '';
  return (ownServer ??= serverAt(uri, parseUri(uri) ?? { nspace: '', rank: 0 }));
}

/** Empty for a job of which the launcher has no table. */
export async function processesOf(pmix: Handle, nspace: string): Promise<ProcessInfo[]> {
  const wait = pmix.begin('queryInfo', []);
  return (!canAsk(pmix) ? undefined : await tableOf(nspace, await serverOf(pmix), wait).catch(unknown)) ?? [];
}
