import type { CallOptions } from '../base/deadline.js';
import { hasCode } from '../base/errors.js';
import type { Client } from '../client/client.js';
import { checkLauncherHas } from '../quirks/launchers.js';
import { checkSetName, nameTaken, ProcessSets } from '../role/psets.js';
import { waitFor } from '../runtime/waits.js';
import type { Catalog, ProcessSet } from './catalog.js';
import { checkGroup, type ProcessGroup } from './process-group.js';

/** A set that has this name and these members already is the result too, so that all members may make the call. */
export async function definePset(
  client: Client,
  catalog: Catalog,
  name: string,
  group: ProcessGroup,
  options: CallOptions | undefined,
): Promise<ProcessSet> {
  const operation = 'definePset';
  const deadline = client.begin(operation, [], options, checkSetName(name));
  if (checkGroup(group, operation).size === 0)
    throw new RangeError('A process set takes at least one member, and the group is empty');
  checkLauncherHas('process sets', client.runtime, deadline);
  const find = () => waitFor(catalog.find(name), deadline);
  let set = await find();
  if (!set) {
    await new ProcessSets(client, deadline).define(name, group.members).catch((error: unknown) => {
      if (!hasCode(error, 'PMIX_ERR_EXISTS')) throw error;
    });
    set = await find();
  }
  if (!set) throw deadline.error('PMIX_ERR_NOT_FOUND', "The members' jobs have ended.");
  if (set.kind !== 'launcher' || set.group.compare(group) === 'unequal') throw nameTaken(name, deadline);
  return set;
}
