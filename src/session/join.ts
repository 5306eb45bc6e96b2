// Communicators that know nothing of each other become one. Their first ranks lead: they find each other, and tell
// their own sides whom they have found.
import { randomUUID } from 'node:crypto';
import { delays } from '../base/delays.js';
import { PmixError } from '../base/errors.js';
import { distinctProcs, type Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import { after } from '../base/timers.js';
import type { Address } from '../links/address.js';
import { Context, refuseContext, type Membership } from './context.js';
import { unlessEnded } from './endings.js';
import { idOf } from './ids.js';
import { everyone } from './messaging/steps.js';
import { decode, encodeCopy } from './messaging/values.js';
import type { Owner } from './network.js';

type Failure = Pick<Error, 'name' | 'message'> & Partial<Pick<PmixError, 'status' | 'failed'>>;

/** Runs `work` at the root, and gives its result or its failure to all members. */
export async function fromRoot<T>(
  side: Context,
  operation: string,
  root: number,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const tell = (outcome?: { value: T } | { failure: Failure }) =>
    side.collect({
      operation,
      kind: 'outcome',
      gives: outcome ? [[everyone, encodeCopy(outcome, operation)]] : [],
    });
  if (side.channel.rank === root) {
    const value = await side.whileWhole(operation, 0, work).catch(async (error: unknown) => {
      const { name, message, status, failed } = (
        error instanceof Error ? error : new Error(show(error))
      ) as Failure;
      await tell({ failure: { name, message, status, failed } }).catch(() => {});
      throw error;
    });
    await tell({ value });
    return value;
  }
  const outcome = decode((await tell())[root]!) as { value: T } | { failure: Failure };
  if ('value' in outcome) return outcome.value;
  const { name, message, status = -1, failed } = outcome.failure;
  if (name === 'AbortError' || name === 'TimeoutError') throw new DOMException(message, name);
  throw new PmixError(status, { operation, detail: `At rank ${root}: ${message}`, failed });
}

/** Gives a context of the leaders of all sides. */
export type FindLeaders = (owner: Owner, signal: AbortSignal) => Promise<Context>;

/** By the bootstrap method. `awaited` are processes of the other sides, whose end fails the wait. */
export function byBootstrap(name: string, count: number, operation: string, awaited: readonly Proc[] = []) {
  const key = 'node.pmix.leader.1';
  const find: FindLeaders = async (owner, signal) => {
    const { client, endpoint } = owner;
    const own = JSON.stringify({ ...endpoint.address, nonce: randomUUID() });
    const directives = { PMIX_GROUP_BOOTSTRAP: count, PMIX_GROUP_INFO: { [key]: own } };
    const group = await unlessEnded(client, awaited, operation, (ended) =>
      client.groupConstruct(name, [client.self], directives, { signal: AbortSignal.any([signal, ended]) }),
    );
    // From here on the other leaders count on this one, so the signal ends only the caller's wait.
    const { members } = group;
    const told: string[] = [];
    try {
      for (const member of members) told.push((await group.info(member, key)) as string);
      // This only frees the name for the next leaders, and PRRTE may never answer (ended-part.c).
      const patience = new AbortController();
      const timer = after(delays.leadersDestruct, () => patience.abort());
      await unlessEnded(client, members, operation, (ended) =>
        group.destruct({}, { signal: AbortSignal.any([ended, patience.signal]) }),
      )
        .catch((error: unknown) => {
          if (!patience.signal.aborted) throw error;
        })
        .finally(() => clearTimeout(timer));
    } finally {
      group.end();
    }
    if (told.includes(undefined!)) {
      const detail = `Another leader of ${show(name)} has called groupConstruct. All have to call ${operation}.`;
      throw new PmixError('PMIX_ERR_BAD_PARAM', { operation, detail });
    }
    const addresses = told.map((text) => JSON.parse(text) as Address);
    return new Context(owner, idOf(name, told), { members, addresses, isForeign: false });
  };
  return find;
}

export interface Meeting {
  operation: string;
  role: 'accept' | 'connect' | 'join';
  /** The port, the file or the group's name. */
  tag: string;
  findLeaders: FindLeaders;
  signal: AbortSignal | undefined;
}

type Side = Membership & Pick<Meeting, 'role'>;

function unite(sides: readonly Side[], { operation, role, tag }: Meeting): Membership {
  const refuse = (detail: string) => new PmixError('PMIX_ERR_BAD_PARAM', { operation, detail });
  if (role !== 'join' && sides.every((side) => side.role === role))
    throw refuse(`Both sides of the port ${show(tag)} called ${role}. One accepts, and the other connects.`);
  const ordered = sides.toSorted((a, b) => a.role.localeCompare(b.role));
  const members = ordered.flatMap((side) => side.members);
  if (distinctProcs(members).length < members.length)
    throw refuse(
      `The communicators that meet at ${show(tag)} have a process, or a process's name, in common.`,
    );
  const addresses = ordered.flatMap((side) => side.addresses);
  return { members, addresses, isForeign: sides.some((side) => side.isForeign) };
}

/** `side` is a context that serves only this. */
export async function meet(side: Context, meeting: Meeting): Promise<Context> {
  const { operation, role, tag, findLeaders, signal } = meeting;
  const { owner } = side;
  let leaders: Context | undefined;
  let id: string | undefined;
  let membership: Membership;
  try {
    const found = await fromRoot(side, operation, 0, async (broken) => {
      leaders = await findLeaders(owner, signal ? AbortSignal.any([signal, broken]) : broken);
      const own: Side = { ...side.membership(), role, isForeign: side.isForeign || leaders.isForeign };
      const [first, ...others] = await leaders.allgather(operation, 'sides', {
        own,
        id: idOf(tag, leaders.id),
      });
      return { id: first!.id, sides: [first!, ...others].map((leader) => leader.own) };
    });
    membership = unite(found.sides, meeting);
    id = found.id;
    // Nobody goes on until all know the id, under which they can then tell the other sides of a failure.
    await side.collect({ operation, kind: 'ready' });
    await fromRoot(side, operation, 0, () => leaders!.allgather(operation, 'ready', true));
  } catch (error) {
    leaders?.giveUp(error);
    if (id) refuseContext(owner, id, error);
    throw error;
  }
  leaders?.close();
  return new Context(owner, id, membership).open(operation);
}
