// Each kind of call that waits, for the fault tests. Ranks import this.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** Calls that cannot finish without the process `absent`. Each has members or an id of its own. */
export const callsOnPeer = (pmix, absent, directives = {}, options = {}) => ({
  get: () => pmix.get(absent, 'never', directives, options),
  getMany: () => pmix.getMany([[absent, 'nor this']], directives, options),
  fence: () => pmix.fence([pmix.self, absent], directives, options),
  allgather: () => pmix.allgather('value', 1, directives, options),
  connect: () => pmix.connect([pmix.self, absent], directives, options),
  construct: () => pmix.groupConstruct(`pair ${pmix.self}`, [pmix.self, absent], directives, options),
  bootstrap: () => {
    const leader = { ...directives, PMIX_GROUP_BOOTSTRAP: 1, PMIX_GROUP_ADD_MEMBERS: [absent] };
    return pmix.groupConstruct(`led ${pmix.self}`, [pmix.self], leader, options);
  },
  invite: () => pmix.groupInvite(`invited ${pmix.self}`, [absent], directives, options),
});

/** Calls that wait for something that no particular process owes. */
export const openEndedCalls = (pmix, directives = {}, options = {}) => ({
  lookup: () => pmix.lookup('never', { ...directives, PMIX_WAIT: 1 }, options),
  follow: () => pmix.groupConstruct(`unled ${pmix.self}`, null, directives, options),
});

/** Calls that the server answers by itself, and that wait only while it is frozen. */
export const callsOnServer = (pmix) => ({
  commit: () => (pmix.put('key', 1), pmix.commit()),
  publish: () => pmix.publish({ [`name ${pmix.self}`]: 1 }),
  unpublish: () => pmix.unpublish('other'),
  psets: () => pmix.psets(),
  spawn: () => pmix.spawn([{ command: 'true' }]),
  jobControl: () => pmix.jobControl([pmix.self], { PMIX_JOB_CTRL_SIGNAL: 18 }),
  log: () => pmix.log({ PMIX_LOG_STDERR: 'text\n' }),
  notifyEvent: () => pmix.notifyEvent(-5000, 'PMIX_RANGE_NAMESPACE'),
  on: async () => (await pmix.on('PMIX_ERR_JOB_CANCELED', () => {})).unref(),
  allocationRequest: () => pmix.allocationRequest('PMIX_ALLOC_EXTEND', { PMIX_ALLOC_NUM_NODES: 1 }),
  resolveNodes: () => pmix.resolveNodes('another job'),
  abort: () => pmix.abort(9),
});

/**
 * Makes the calls, and gives them time to reach the server. `outcomes` has 'pending', 'done' or an error's code or
 * name for each, and `settled` resolves to it in the end.
 */
export async function begin(calls) {
  const outcomes = {};
  const all = Object.entries(calls).map(async ([name, call]) => {
    outcomes[name] = 'pending';
    outcomes[name] = await call().then(
      () => 'done',
      (error) => (error.name === 'PmixError' ? error.code : error.name),
    );
  });
  await sleep(200);
  return { outcomes, settled: Promise.all(all).then(() => outcomes) };
}

/** Stops a process of this node, and resolves once none of its threads can answer any more. */
export async function freeze(pid) {
  process.kill(pid, 'SIGSTOP');
  const isStopped = (thread) => /\) T /.test(readFileSync(`/proc/${pid}/task/${thread}/stat`, 'utf8'));
  while (!readdirSync(`/proc/${pid}/task`).every(isStopped)) await sleep(5);
}

/** Waits for a process to end, at most `milliseconds`, and meanwhile reads nothing that it sends. */
export function blockUntilGone(pid, milliseconds) {
  const nothing = new Int32Array(new SharedArrayBuffer(4));
  for (let left = milliseconds; left > 0 && existsSync(`/proc/${pid}`); left -= 20)
    Atomics.wait(nothing, 0, 0, 20);
}

/** The names of the calls whose outcome `expected` does not match, each with that outcome. */
export const unexpected = (outcomes, expected) =>
  Object.entries(outcomes).filter(([, outcome]) => !expected.test(outcome));
