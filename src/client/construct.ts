// Forming a group: checks the call, picks the method, and reads the launcher's answer.
import type { CallOptions } from '../base/deadline.js';
import { PmixError } from '../base/errors.js';
import { statusTable } from '../base/generated/statuses.js';
import { compareProcs, copyProcs, decodeProc, encodeProcs, inOrder, type Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import { checkNspace } from '../base/text.js';
import type { WireInfo } from '../binding/addon.js';
import type { Directives, Info } from '../codec/attributes.js';
import { decodeInfo } from '../codec/decode.js';
import { directive, infoArray, without } from '../codec/directives.js';
import { encodeDirectives } from '../codec/encode.js';
import { typeCodes } from '../codec/types.js';
import { inGroupTurn } from '../compat/group-turns.js';
import { launcherLacksGroups, needsGroups } from '../compat/groupless.js';
import { collectingNothing, constructMisfilesData } from '../compat/misfiled-data.js';
import { start, waitFor, type Wait } from '../runtime/calls.js';
import { groupMembers, translateProcs } from '../runtime/groups.js';
import { canonicalProcs, checkLane, collective, laneOfGroup } from '../runtime/lanes.js';
import { commitIfNeeded } from '../runtime/puts.js';
import { allgather } from './allgather.js';
import { rendezvous } from './bootstrap/rendezvous.js';
import type { Client } from './client.js';
import { unlessMemberDies } from './deaths.js';
import { constructByFences } from './fenced-group.js';
import { gatheredInfo, infoToGather } from './gathered-info.js';
import { checkGroupsWork, contextIdOf, forConstruct, serverHasBootstrap } from './group-directives.js';
import { forgetGroupInfo, GroupInfo, shareGroupInfo } from './group-info.js';
import { Group, type GroupMethod, type InfoReader } from './group.js';
import { expandWildcards } from './members.js';

const operation = 'groupConstruct';

/** A checked call. `procs` is null for a member that a leader adds. */
interface Request {
  id: string;
  procs: Proc[] | null;
  leaders: number | undefined;
  added: readonly Proc[] | undefined;
  order: readonly Proc[];
  info: WireInfo[];
  wait: Wait;
}

const underConstruction = new Set<string>();

const refuse = (detail: string) => new PmixError('PMIX_ERR_BAD_PARAM', { operation, detail });

function checkProcs(
  client: Client,
  procs: unknown,
  leaders: number | undefined,
  adds: boolean,
): Proc[] | null {
  if (procs === null) {
    if (leaders === undefined && !adds) return null;
    throw refuse(
      'Only a leader gives PMIX_GROUP_BOOTSTRAP or PMIX_GROUP_ADD_MEMBERS, with [self] as its processes.',
    );
  }
  const given = copyProcs(procs);
  if (given.length === 0)
    throw refuse('The list of processes is empty. A member that a leader adds passes null.');
  if (leaders === undefined) return client.participants(given, operation).map(decodeProc);
  if (leaders < 1) throw refuse('PMIX_GROUP_BOOTSTRAP is the number of leaders, which is at least 1.');
  const other = given.find((proc) => !proc.equals(client.self));
  if (!other) return [client.self];
  throw refuse(
    `A bootstrap leader names only itself, ${String(client.self)}, but this one names ${String(other)}. ` +
      'Other processes go in PMIX_GROUP_ADD_MEMBERS.',
  );
}

function check(
  client: Client,
  id: string,
  procs: unknown,
  directives: unknown,
  options?: CallOptions,
): Request {
  const info = encodeDirectives(directives);
  const wait = client.begin(operation, info, options, id);
  const leaders = directive(info, 'PMIX_GROUP_BOOTSTRAP');
  const translated = (listed: readonly Proc[] | undefined) =>
    listed && translateProcs(encodeProcs(listed)).map(decodeProc);
  const added = translated(directive(info, 'PMIX_GROUP_ADD_MEMBERS'));
  const order = translated(directive(info, 'PMIX_GROUP_FINAL_MEMBERSHIP_ORDER')) ?? [];
  const checked = checkProcs(client, procs, leaders, !!added);
  if (added) client.participants([client.self, ...added], operation);
  return { id, procs: checked, leaders, added, order, info, wait };
}

/**
 * A collective construct that adds members is a bootstrap in which every caller leads. PRRTE hangs on the
 * former when an added member comes first.
 */
function asBootstrap(client: Client, request: Request): Request {
  const { procs, leaders, added } = request;
  if (!procs || !added || leaders !== undefined) return request;
  const info = [...request.info, ...encodeDirectives({ PMIX_GROUP_BOOTSTRAP: procs.length })];
  const others = added.filter((proc) => !procs.some((caller) => caller.equals(proc)));
  return { ...request, procs: [client.self], leaders: procs.length, added: others, info };
}

/** PRRTE 3 fails on a wildcard, and a process named both by rank and by wildcard would be waited for twice. */
async function expanded(client: Client, request: Request): Promise<Request> {
  const expand = (procs: readonly Proc[]) => expandWildcards(client, procs, operation);
  return {
    ...request,
    procs: request.procs && (await expand(request.procs)),
    added: request.added && (await expand(request.added)).filter((proc) => !proc.equals(client.self)),
    order: await expand(request.order),
  };
}

/** Runs `form` if this process may take part in a new group with this id, and keeps others from the id. */
async function reserveGroupId(client: Client, id: string, call: string, form: () => Promise<Group>) {
  if (checkNspace(id, "The group's id") === client.job.nspace) {
    const detail = "A group's id cannot be the name of a job.";
    throw new PmixError('PMIX_ERR_BAD_PARAM', { operation: call, detail });
  }
  checkLane(laneOfGroup(id), call);
  if (groupMembers.has(id) || underConstruction.has(id)) {
    const detail = `This process is already in a group ${show(id)}. Destruct that first, or use another id.`;
    throw new PmixError('PMIX_ERR_EXISTS', { operation: call, detail });
  }
  underConstruction.add(id);
  try {
    return await form();
  } catch (error) {
    forgetGroupInfo(id);
    throw error;
  } finally {
    underConstruction.delete(id);
  }
}

/** The same, for a group that goes through libpmix's group calls. */
export const claimGroupId = (client: Client, id: string, call: string, form: () => Promise<Group>) =>
  reserveGroupId(client, id, call, () => {
    checkGroupsWork(call);
    return form();
  });

const noGroups = 'This launcher has no groups. PRRTE and `pmix run` have them.';

const failures: Partial<Record<number, string>> = {
  [statusTable.PMIX_ERR_NOT_SUPPORTED]: noGroups,
  [statusTable.PMIX_ERR_BAD_PARAM]:
    'The launcher refused the group. Check that all leaders give the same number in PMIX_GROUP_BOOTSTRAP, ' +
    'and that every member exists.',
  [statusTable.PMIX_ERR_NOT_FOUND]: 'A member does not exist, or no leader added this process.',
};

/** libpmix's own call, and `then` in the same turn. Resolves to the launcher's answer. */
async function construct(
  client: Client,
  { id, wait: given }: Request,
  procs: readonly Proc[] | null,
  info: WireInfo[],
  then?: (wait: Wait) => Promise<void>,
) {
  const args = [id, procs && canonicalProcs(encodeProcs(procs)), forConstruct(info)];
  const members = [...(procs ?? []), ...(directive(info, 'PMIX_GROUP_ADD_MEMBERS') ?? [])];
  const { status, payload } = await unlessMemberDies(client, { id, members, info }, given, (wait) =>
    inGroupTurn(procs, wait, async () => {
      const outcome = await collective(laneOfGroup(id), wait, () =>
        start<WireInfo[] | null>('groupConstruct', args),
      );
      if (outcome.status === 0) await then?.(wait);
      return outcome;
    }),
  );
  if (status !== 0 && status !== statusTable.PMIX_ERR_PARTIAL_SUCCESS) {
    throw new PmixError(status, { operation, detail: failures[status] });
  }
  return payload ?? [];
}

async function constructNatively(client: Client, request: Request): Promise<Group> {
  const { id, procs, leaders, added = [], order, wait } = request;
  const info = [
    ...without(request.info, 'PMIX_GROUP_ADD_MEMBERS', 'PMIX_GROUP_FINAL_MEMBERSHIP_ORDER'),
    ...encodeDirectives({
      PMIX_GROUP_ADD_MEMBERS: added.length > 0 ? added : undefined,
      PMIX_GROUP_FINAL_MEMBERSHIP_ORDER: order.length > 0 ? order : undefined,
    }),
    // libpmix does not tell the host who an added member is.
    ...encodeDirectives({ PMIX_PROCID: procs ? undefined : client.self }),
  ];
  const misfiles = procs && (await waitFor(constructMisfilesData(client, procs), wait));
  const results = await construct(client, request, procs, misfiles ? collectingNothing(info) : info);
  const named = directive(results, 'PMIX_GROUP_MEMBERSHIP') ?? procs?.toSorted(compareProcs) ?? [];
  let members = await waitFor(expandWildcards(client, named, operation), wait);
  if (!members.some((member) => member.equals(client.self))) {
    const detail = `The group ${show(id)} formed without this process: no leader added it.`;
    throw new PmixError('PMIX_ERR_NOT_FOUND', { operation, detail });
  }
  const isCollective = procs && leaders === undefined && members.length <= procs.length;
  const method: GroupMethod = isCollective ? 'collective' : 'bootstrap';
  // In a bootstrap the added members do not know the order, so only the launcher can apply it.
  if (isCollective) members = inOrder(members, order);
  const contextId = contextIdOf(results);
  return new Group(client, {
    id,
    method,
    members,
    contextId,
    results: decodeInfo(results),
    // Members in other languages would not take part in an allgather.
    info: misfiles ? new GroupInfo(client, id, contextId!, false) : undefined,
  });
}

async function constructPortably(client: Client, request: Request): Promise<Group> {
  const { id, leaders, added = [], order, wait } = request;
  const lead = leaders === undefined ? null : { leaders, added, order };
  // The rendezvous ends by itself, so that it can tell the others why.
  const { members, close } = await waitFor(rendezvous(client, id, lead, wait), { operation, subject: id });
  try {
    const info = without(
      request.info,
      'PMIX_GROUP_BOOTSTRAP',
      'PMIX_GROUP_ADD_MEMBERS',
      'PMIX_GROUP_FINAL_MEMBERSHIP_ORDER',
    );
    let gathered: InfoReader | undefined;
    const gather = async (until: Wait) => {
      const circle = { procs: encodeProcs(members), members, self: client.self };
      const value = infoArray([['id', 0, [typeCodes.string, id]], ...infoToGather(info)]);
      gathered = gatheredInfo(client, members, (await allgather(circle, id, value, [], until)) as Info[]);
    };
    const results = (await waitFor(constructMisfilesData(client, members), wait))
      ? await construct(client, request, members, collectingNothing(info), gather)
      : await construct(client, request, members, info);
    const contextId = contextIdOf(results);
    if (contextId === undefined)
      throw new PmixError('PMIX_ERR_NOT_SUPPORTED', { operation, detail: noGroups });
    const method = 'portable-bootstrap';
    return new Group(client, {
      id,
      method,
      members,
      contextId,
      results: decodeInfo(results),
      onEnd: close,
      info: gathered,
    });
  } catch (error) {
    close();
    throw error;
  }
}

export async function constructGroup(
  client: Client,
  id: string,
  procs: unknown,
  directives: Directives | undefined,
  options: CallOptions | undefined,
): Promise<Group> {
  const given = check(client, id, procs, directives, options);
  if (launcherLacksGroups(client.self)) {
    return reserveGroupId(client, id, operation, () => {
      const { procs, leaders, added } = given;
      if (!procs || leaders !== undefined || added) throw needsGroups(client.self, 'a bootstrap', operation);
      return constructByFences(client, { ...given, procs });
    });
  }
  return claimGroupId(client, id, operation, async () => {
    shareGroupInfo(id, given.info);
    const [explicit] = await waitFor(
      Promise.all([expanded(client, given), commitIfNeeded(operation)]),
      given.wait,
    );
    const request = asBootstrap(client, explicit);
    const isBootstrap = !request.procs || request.leaders !== undefined;
    return (isBootstrap && !serverHasBootstrap() ? constructPortably : constructNatively)(client, request);
  });
}
