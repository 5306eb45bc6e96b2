// The collective method where the launcher has no groups. One allgather among the members brings their group
// info and a context id, and its fence spreads what they have put. libpmix never hears of the group.
import { hash } from 'node:crypto';
import type { Deadline } from '../base/deadline.js';
import { compareProcs, inOrder, type Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import { native, type WireInfo } from '../binding/addon.js';
import { decodeInfo } from '../codec/decode.js';
import { encodeDirectives } from '../codec/encode.js';
import { textEntry } from '../codec/types.js';
import { needsGroups } from '../quirks/launchers.js';
import { gatheringOf } from './allgather.js';
import { gatheredInfo, infoToGather } from './group-info.js';
import { Group } from './group.js';
import { expandOwnJob, type Member } from './members.js';
import { RollCalls } from './roll-call.js';

interface Request {
  id: string;
  procs: readonly Proc[];
  order: readonly Proc[];
  info: readonly WireInfo[];
  deadline: Deadline;
}

/** Each process has numbers of its own, and counts through all its threads and inits, so none comes twice. */
const unusedContextId = ({ self, size }: Member) => native.count('context ids', 1) * size + self.rank;

/** Nothing is awaited before the roll call, which so keeps its place among the program's fences. */
export async function constructByFences(
  client: Member,
  { id, procs, order, info, deadline }: Request,
): Promise<Group> {
  const { self } = client;
  // Each of Slurm's job steps has a server of its own, which knows no other.
  const stranger = procs.find(({ nspace }) => nspace !== self.nspace);
  if (stranger)
    throw needsGroups(`a group with a member of another job (${String(stranger)})`, deadline.operation);

  const sorted = expandOwnJob(client, procs).sort(compareProcs);
  const members = inOrder(sorted, expandOwnJob(client, order));
  const ownOrder = hash('sha1', members.map(({ rank }) => rank).join(), 'base64url');
  const brought = [textEntry('order', ownOrder), ...infoToGather(info)];
  if (self.equals(sorted[0]!)) brought.push(textEntry('context', String(unusedContextId(client))));

  const [rollCalls, gathering] = [client.runtime.part(RollCalls), gatheringOf(client.runtime, sorted)];
  const answers = await rollCalls.make(gathering, `groupConstruct(${JSON.stringify(id)})`, brought, deadline);
  const odd = answers.findIndex((answer) => answer['order'] !== ownOrder);
  if (odd >= 0) {
    const detail = `${String(sorted[odd])} gave another PMIX_GROUP_FINAL_MEMBERSHIP_ORDER for the group ${show(id)}.`;
    throw deadline.error('PMIX_ERR_BAD_PARAM', detail);
  }
  const contextId = BigInt(answers[0]!['context'] as string);
  return new Group(client, {
    id,
    method: 'collective',
    members,
    contextId,
    results: decodeInfo(
      encodeDirectives({ PMIX_GROUP_MEMBERSHIP: members, PMIX_GROUP_CONTEXT_ID: contextId }),
    ),
    info: gatheredInfo(sorted, answers),
    ownDestruct: (until) => rollCalls.make(gathering, `destruct(${JSON.stringify(id)})`, [], until),
  });
}
