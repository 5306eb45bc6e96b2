import { randomUUID } from 'node:crypto';
import { statusTable } from '../../base/generated/statuses.js';
import { encodeProc, type Proc } from '../../base/proc.js';
import type { WireInfo } from '../../binding/addon.js';
import { underPrrte } from '../../quirks/index.js';
import { start } from '../../runtime/calls.js';
import { contextIdOf, withContextId } from '../group-directives.js';

let answer: Promise<boolean> | undefined;

async function probe(self: Proc): Promise<boolean> {
  if (underPrrte()) return false;
  const id = `node.pmix.probe.${randomUUID()}`;
  const { status, payload } = await start<WireInfo[] | null>('groupConstruct', [
    id,
    [encodeProc(self)],
    withContextId([]),
  ]);
  if (status !== 0) return status === statusTable.PMIX_ERR_NOT_SUPPORTED;
  await start('groupDestruct', [id, []]);
  return contextIdOf(payload ?? []) === undefined;
}

/** A launcher without groups may not pass events on either, so the only way to know is to try a group of one. */
export const hostLacksGroups = (self: Proc): Promise<boolean> => (answer ??= probe(self));
