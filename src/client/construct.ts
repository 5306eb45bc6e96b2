// Forming a group: checks the call, picks the method, and reads the launcher's answer.
import type { CallOptions, Deadline } from '../base/deadline.js';
import { PmixError } from '../base/errors.js';
import { statusTable } from '../base/generated/statuses.js';
import {
  canonicalProcs,
  compareProcs,
  copyProcs,
  decodeProc,
  distinctProcs,
  encodeProcs,
  inOrder,
  jobsOf,
  type Proc,
} from '../base/proc.js';
import { show } from '../base/show.js';
import type { WireInfo } from '../binding/addon.js';
import type { Directives, Info } from '../codec/attributes.js';
import { decodeInfo } from '../codec/decode.js';
import { directive, replacing, without } from '../codec/directives.js';
import { encodeDirectives } from '../codec/encode.js';
import { infoArray, textEntry } from '../codec/types.js';
import { launcherHas, serverHas } from '../quirks/index.js';
import { needsGroups } from '../quirks/launchers.js';
import { checkGroupsWork } from '../quirks/support.js';
import { beginMeeting } from '../role/latest.js';
import type { Stakes } from '../runtime/calls.js';
import { constructOperation, contextIdOf, type InfoReader } from '../runtime/groups.js';
import { laneOfGroup, laneOfProcs } from '../runtime/lanes.js';
import { waitFor } from '../runtime/waits.js';
import { gatheringOf, gatherRound } from './allgather.js';
import { Attendance } from './attendance.js';
import { Rendezvous } from './bootstrap/rendezvous.js';
import { WaitingLeaders } from './bootstrap/waiting-leaders.js';
import { constructByFences } from './fenced-group.js';
import {
  collectingNothing,
  constructMisfilesData,
  forConstruct,
  groupInfoOf,
  withoutGroupInfo,
} from './group-directives.js';
import { gatheredInfo, GroupInfo, infoToGather } from './group-info.js';
import { declareInterest } from './group-interest.js';
import { GroupTurns } from './group-turns.js';
import { claimGroupId, Group, type GroupMethod } from './group.js';
import { toleratesDeaths, unlessMemberDies } from './member-deaths.js';
import { expandOwnJob, expandWildcards, participants, type Member } from './members.js';

const operation = 'groupConstruct';

/** A checked call. `procs` is null for a member that a leader adds. */
interface Request {
  id: string;
  procs: Proc[] | null;
  leaders: number | undefined;
  added: readonly Proc[] | undefined;
  order: readonly Proc[];
  info: WireInfo[];
  deadline: Deadline;
  /** Whether it has taken its place among the members' fences. */
  hasPlace?: boolean;
}

const isBootstrap = ({ procs, leaders }: Request) => !procs || leaders !== undefined;

const isWildcard = (proc: Proc) => proc.isWildcard;

const refuse = (detail: string) => new PmixError('PMIX_ERR_BAD_PARAM', { operation, detail });

function checkProcs(
  client: Member,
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
  if (leaders === undefined) return participants(client, given, operation).map(decodeProc);
  if (leaders < 1) throw refuse('PMIX_GROUP_BOOTSTRAP is the number of leaders, which is at least 1.');
  const other = given.find((proc) => !proc.equals(client.self));
  if (!other) return [client.self];
  throw refuse(
    `A bootstrap leader names only itself, ${String(client.self)}, but this one names ${String(other)}. ` +
      'Other processes go in PMIX_GROUP_ADD_MEMBERS.',
  );
}

function check(
  client: Member,
  id: string,
  procs: unknown,
  directives: unknown,
  options?: CallOptions,
): Request {
  const info = encodeDirectives(directives);
  const deadline = client.begin(operation, info, options, id);
  const leaders = directive(info, 'PMIX_GROUP_BOOTSTRAP');
  const translated = (listed: readonly Proc[] | undefined) =>
    listed && client.runtime.groups.encodeAll(listed).map(decodeProc);
  const added = translated(directive(info, 'PMIX_GROUP_ADD_MEMBERS'));
  const order = translated(directive(info, 'PMIX_GROUP_FINAL_MEMBERSHIP_ORDER')) ?? [];
  const checked = checkProcs(client, procs, leaders, !!added);
  if (added) participants(client, [client.self, ...added], operation);
  return { id, procs: checked, leaders, added, order, info, deadline };
}

/**
 * A collective construct that adds members is a bootstrap in which every caller leads. PRRTE hangs on the
 * former when an added member comes first.
 */
function asBootstrap(client: Member, request: Request): Request {
  const { procs, leaders, added } = request;
  if (!procs || !added || leaders !== undefined) return request;
  const info = replacing(request.info, { PMIX_GROUP_BOOTSTRAP: procs.length });
  const others = added.filter((proc) => !procs.some((caller) => caller.equals(proc)));
  return { ...request, procs: [client.self], leaders: procs.length, added: others, info };
}

/** PRRTE 3 fails on a wildcard, and a process named both by rank and by wildcard would be waited for twice. */
async function expanded(client: Member, request: Request): Promise<Request> {
  const expand = (procs: readonly Proc[]) => expandWildcards(client, procs, operation);
  const { procs, added, order } = request;
  return {
    ...request,
    procs: procs && (await expand(procs)),
    added: added && (await expand(added)).filter((proc) => !proc.equals(client.self)),
    order: order.length > 0 ? await expand(order) : order,
  };
}

const noGroups = 'This launcher has no groups. PRRTE and `pmix run` have them.';

const failures: Partial<Record<number, string>> = {
  [statusTable.PMIX_ERR_NOT_SUPPORTED]: noGroups,
  [statusTable.PMIX_ERR_BAD_PARAM]:
    'The launcher refused the group. Check that all leaders give the same number in PMIX_GROUP_BOOTSTRAP, ' +
    'and that every member exists.',
  [statusTable.PMIX_GROUP_MEMBER_FAILED]:
    'A member has ended. Construct a group of the others, under another id.',
  [statusTable.PMIX_ERR_NOT_FOUND]: 'A member does not exist, or no leader added this process.',
};

/** A server counts the members of a collective construct. In a bootstrap it, or the first leader, calls the roll. */
async function start(
  client: Member,
  request: Request,
  procs: readonly Proc[] | null,
  info: WireInfo[],
  deadline: Deadline,
) {
  const { runtime } = client;
  const named = procs && canonicalProcs(encodeProcs(procs));
  const run = (stakes?: Stakes<WireInfo[] | null>) =>
    runtime.calls.start(constructOperation(), [request.id, named, forConstruct(info, deadline)], stakes);
  const tolerates = toleratesDeaths(info);
  if (named && !isBootstrap(request)) {
    const call = {
      kind: 'construct',
      series: laneOfProcs(named),
      members: named,
      toleratesDeaths: tolerates,
      takesSnapshot: true,
    } as const;
    return runtime.part(Attendance).attend(call, deadline, run);
  }
  // PRRTE forms the group with a member that has died in its call.
  const isVoid = (results: WireInfo[] | null) =>
    !tolerates && !!directive(results ?? [], 'PMIX_GROUP_MEMBERSHIP')?.some(runtime.deaths.hasFailed);
  if (!tolerates) await runtime.deaths.listen();
  return runtime.puts.meet(launcherHas('fetchesFromOtherNodes'), () => run({ isVoid }));
}

/** libpmix's own call. Resolves to the launcher's answer. */
async function construct(client: Member, request: Request, procs: readonly Proc[] | null, info: WireInfo[]) {
  const { runtime } = client;
  const { id } = request;
  const members = [...(procs ?? []), ...(directive(info, 'PMIX_GROUP_ADD_MEMBERS') ?? [])];
  const turns = runtime.part(GroupTurns);
  turns.note(id);
  const inTurn = (deadline: Deadline) =>
    turns.run(id, procs, deadline, () =>
      runtime.lanes.collective(laneOfGroup(id), deadline, () =>
        start(client, request, procs, info, deadline),
      ),
    );
  const { status, payload } = await unlessMemberDies(
    client,
    { id, members, info },
    request.deadline,
    (deadline) =>
      procs && !request.hasPlace
        ? turns.amongFences(id, procs, deadline, () => inTurn(deadline))
        : inTurn(deadline),
  );
  const isPartial = status === statusTable.PMIX_ERR_PARTIAL_SUCCESS;
  if (status === 0 || (isPartial && toleratesDeaths(info))) return payload ?? [];
  const failure =
    isPartial || status === statusTable.PMIX_ERR_PROC_ABORTED ? statusTable.PMIX_GROUP_MEMBER_FAILED : status;
  throw request.deadline.error(failure, failures[failure]);
}

async function constructNatively(client: Member, request: Request): Promise<Group> {
  const { id, procs, leaders, added = [], order, deadline } = request;
  const info = replacing(request.info, {
    PMIX_GROUP_ADD_MEMBERS: added.length > 0 ? added : undefined,
    PMIX_GROUP_FINAL_MEMBERSHIP_ORDER: order.length > 0 ? order : undefined,
    // libpmix does not tell the host who an added member is.
    ...(!procs && { PMIX_PROCID: client.self }),
  });
  const misfiles =
    procs && procs.length > 1 && (await waitFor(constructMisfilesData(client, procs), deadline));
  const groupInfo = client.runtime.part(GroupInfo);
  const isAmongOwn = !isBootstrap(request) && groupInfo.allUsePackage(procs!);
  const sent = misfiles ? collectingNothing(info) : isAmongOwn ? withoutGroupInfo(info) : info;
  const meeting = beginMeeting(laneOfGroup(id));
  const results = await construct(client, request, procs, sent);
  const named = directive(results, 'PMIX_GROUP_MEMBERSHIP') ?? procs?.toSorted(compareProcs) ?? [];
  let members = named.some(isWildcard)
    ? await waitFor(expandWildcards(client, named, operation), deadline)
    : distinctProcs(named);
  if (!members.some((member) => member.equals(client.self))) {
    const detail = `The group ${show(id)} formed without this process: no leader added it.`;
    throw deadline.error('PMIX_ERR_NOT_FOUND', detail);
  }
  const isCollective = procs && leaders === undefined && members.length <= procs.length;
  const method: GroupMethod = isCollective ? 'collective' : 'bootstrap';
  // In a bootstrap the added members do not know the order, so only the launcher can apply it.
  if (isCollective) members = inOrder(members, order);
  const contextId = contextIdOf(results);
  if (isCollective && groupInfoOf(sent).length > 0) void groupInfo.survey(members);
  return new Group(client, {
    id,
    method,
    collection: misfiles ? undefined : meeting,
    members,
    contextId,
    results: decodeInfo(results),
    // Members in other languages would not take part in an allgather.
    info: misfiles ? groupInfo.reader(id, contextId!, false) : undefined,
  });
}

/** A construct that collects nothing, and in the same turn an allgather of the members' group info. */
function constructAndGather(
  client: Member,
  request: Request,
  members: readonly Proc[],
  info: WireInfo[],
): Promise<{ results: WireInfo[]; gathered?: InfoReader }> {
  const { id, deadline } = request;
  const gathering = gatheringOf(client.runtime, members);
  return client.runtime.lanes.collective(gathering.party.lane, deadline, async () => {
    const results = await construct(client, { ...request, hasPlace: true }, members, collectingNothing(info));
    const value = infoArray([textEntry('id', id), ...infoToGather(info)]);
    const all = (await gatherRound(gathering, id, value, [], deadline)) as Info[];
    return { results, gathered: gatheredInfo(members, all) };
  });
}

async function constructPortably(client: Member, request: Request): Promise<Group> {
  const { id, leaders, added = [], order, deadline } = request;
  const lead = leaders === undefined ? null : { leaders, added, order };
  // The rendezvous ends by itself, so that it can tell the others why.
  const agreed = client.runtime.part(Rendezvous).meet(client, id, lead, deadline);
  const { members, deserted, close } = await waitFor(agreed, deadline.lifted());
  try {
    const info = without(
      request.info,
      'PMIX_GROUP_BOOTSTRAP',
      'PMIX_GROUP_ADD_MEMBERS',
      'PMIX_GROUP_FINAL_MEMBERSHIP_ORDER',
    );
    const agreedOn = { ...request, deadline: deadline.or(deserted) };
    const misfiles = await waitFor(constructMisfilesData(client, members), deadline);
    const locating = client.runtime.part(GroupTurns).locate(members);
    if (locating) await waitFor(locating, deadline);
    const meeting = beginMeeting(laneOfGroup(id));
    const { results, gathered } = misfiles
      ? await constructAndGather(client, agreedOn, members, info)
      : { results: await construct(client, agreedOn, members, withoutGroupInfo(info)) };
    const contextId = contextIdOf(results);
    if (contextId === undefined) throw deadline.error('PMIX_ERR_NOT_SUPPORTED', noGroups);
    const formed = { id, members, contextId, results: decodeInfo(results), onEnd: close, info: gathered };
    return new Group(client, {
      ...formed,
      collection: misfiles ? undefined : meeting,
      method: 'portable-bootstrap',
    });
  } catch (error) {
    close();
    throw error;
  }
}

function constructByMethod(client: Member, request: Request): Promise<Group> {
  if (!isBootstrap(request)) return constructNatively(client, request);
  const { id, procs, added = [], info } = request;
  const method = serverHas('lacksBootstrap') ? constructPortably : constructNatively;
  const call = { id, added: procs ? added : undefined, toleratesDeaths: toleratesDeaths(info) };
  return client.runtime
    .part(WaitingLeaders)
    .unlessOneDies(call, request.deadline, (deadline) => method(client, { ...request, deadline }));
}

async function prepareAndConstruct(client: Member, given: Request): Promise<Group> {
  const { runtime } = client;
  const { id } = given;
  const committed = runtime
    .part(GroupInfo)
    .share(id, given.info, isBootstrap(given) || !!given.added)
    .then(() => runtime.puts.commitIfNeeded(operation));
  const [explicit] = await waitFor(Promise.all([expanded(client, given), committed]), given.deadline);
  const locating = runtime.part(GroupTurns).locate(given.procs ?? []);
  if (locating) await waitFor(locating, given.deadline);
  const withdraw = declareInterest(runtime, id, given.info, [
    ...(explicit.procs ?? []),
    ...(explicit.added ?? []),
  ]);
  return constructByMethod(client, asBootstrap(client, explicit)).catch((error: unknown) => {
    withdraw?.();
    throw error;
  });
}

export async function constructGroup(
  client: Member,
  id: string,
  procs: unknown,
  directives: Directives | undefined,
  options: CallOptions | undefined,
): Promise<Group> {
  const given = check(client, id, procs, directives, options);
  return claimGroupId(client, id, given.deadline, async () => {
    // All members know this alike. Trying would not tell: libpmix 4 completes some constructs by itself.
    if (launcherHas('lacksGroups')) {
      const { procs, leaders, added } = given;
      if (!procs || leaders !== undefined || added) throw needsGroups('a bootstrap', operation);
      return constructByFences(client, { ...given, procs });
    }
    checkGroupsWork(operation);
    const { procs, added, deadline } = given;
    // Only these can take their place among the fences without waiting, on every member.
    if (!procs || isBootstrap(given) || added || jobsOf(procs).length > 1)
      return prepareAndConstruct(client, given);
    const inPlace = () => prepareAndConstruct(client, { ...given, hasPlace: true });
    return client.runtime.part(GroupTurns).amongFences(id, expandOwnJob(client, procs), deadline, inPlace);
  });
}
