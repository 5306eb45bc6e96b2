// Two communicators that know nothing of each other but a port name find each other by bootstrap.
import { PmixError } from '../base/errors.js';
import type { Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import type { Client } from '../client/client.js';
import { Context, idOf } from './context.js';
import { unlessEnded } from './endings.js';
import { unanswered } from './launcher.js';

/** What tells a job that `spawner` starts the port of its parents. */
export const parentVariables = (spawner: Proc, port: string): Record<string, string> => ({
  NODE_PMIX_PARENT_JOB: spawner.nspace,
  NODE_PMIX_PARENT_PORT: port,
});

/** A job that this one's children start may inherit the variables, which are not meant for it. */
export async function parentPort(client: Client): Promise<string | undefined> {
  const { NODE_PMIX_PARENT_JOB: job, NODE_PMIX_PARENT_PORT: port } = process.env;
  if (port === undefined) return undefined;
  const spawner = await client.get(client.self, 'PMIX_PARENT_ID', { PMIX_OPTIONAL: true }).catch(unanswered);
  return spawner && spawner.nspace !== job ? undefined : port;
}

/** The members of both sides, each in its own order. `awaited` are the other side's, as far as known. */
export async function meet(
  own: Context,
  side: 'accept' | 'connect',
  port: string,
  operation: string,
  awaited: readonly Proc[],
  userSignal: AbortSignal | undefined,
): Promise<Record<typeof side, Proc[]>> {
  const { handles, members } = own;
  const { shared } = handles;
  const rank = members.findIndex((member) => member.equals(shared.self));
  const id = idOf(port, 'port');
  const lead = { PMIX_GROUP_BOOTSTRAP: 2, PMIX_GROUP_ADD_MEMBERS: members.slice(1) };
  const directives = { ...(rank === 0 && lead), PMIX_GROUP_ASSIGN_CONTEXT_ID: true };
  const group = await unlessEnded(shared, [...members, ...awaited], operation, (signal) =>
    shared.groupConstruct(id, rank === 0 ? [shared.self] : null, directives, {
      signal: AbortSignal.any([signal, own.closed, ...(userSignal ? [userSignal] : [])]),
    }),
  );

  // The group is given up at once, which frees the port for the next pair.
  const both = new Context(handles, id, group.members);
  both.group = group;
  const places = await both.exchange(operation, 'meet', { side, rank }).finally(() => both.free());
  const sides: Record<typeof side, Proc[]> = { accept: [], connect: [] };
  for (const [index, place] of places.entries()) sides[place.side][place.rank] = group.members[index]!;
  if (sides.accept.length > 0 && sides.connect.length > 0) return sides;
  const detail = `Both sides of the port ${show(port)} called ${side}. One accepts, and the other connects.`;
  throw new PmixError('PMIX_ERR_BAD_PARAM', { operation, detail });
}
