// Each collective as a round that can be repeated, and a member that fails in one. Ranks import this.
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { Proc } from 'pmix';
import { Session } from 'pmix/session';

const everyone = (pmix) => Array.from({ length: pmix.size }, (_, rank) => new Proc(pmix.job.nspace, rank));

/** Calls `open` and `close` in turn. */
function alternating(open, close) {
  let opened;
  return async (round) => (round % 2 === 0 ? (opened = await open(round)) : close(opened));
}

/** Each resolves to the function that makes one collective call. */
export const collectives = {
  'a fence over the wildcard': (pmix) => () => pmix.fence(),
  'a fence over a list': (pmix) => () => pmix.fence(everyone(pmix), { PMIX_COLLECT_DATA: true }),
  'an allgather': (pmix) => (round) => pmix.allgather('round', round),
  'connect and disconnect': (pmix) =>
    alternating(
      () => pmix.connect([pmix.job]),
      () => pmix.disconnect([pmix.job]),
    ),
  'construct and destruct': (pmix) =>
    alternating(
      (round) =>
        pmix.groupConstruct(`${pmix.job.nspace} ${round}`, [pmix.job], { PMIX_GROUP_LOCAL_CID: round }),
      (group) => group.destruct(),
    ),
  'a bootstrap': (pmix) => (round) => {
    const id = `${pmix.job.nspace} ${round}`;
    const lead = { PMIX_GROUP_BOOTSTRAP: 1, PMIX_GROUP_ADD_MEMBERS: pmix.peers };
    return pmix.self.rank === 0 ? pmix.groupConstruct(id, [pmix.self], lead) : pmix.groupConstruct(id, null);
  },
  async "a communicator's barrier"() {
    const session = await Session.init();
    const comm = await session.communicator(await session.group('mpi://WORLD'), 'world');
    return () => comm.barrier();
  },
};

const faults = {
  killed: () => process.kill(process.pid, 'SIGKILL'),
  exits: () => process.exit(0),
  // For longer than it takes the others to give up on one that has ended.
  stopped() {
    spawn('sh', ['-c', `sleep 3; kill -CONT ${process.pid}`], { stdio: 'ignore' });
    process.kill(process.pid, 'SIGSTOP');
  },
};

const pause = (milliseconds) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);

/**
 * Makes `plan.rounds` calls, and resolves to how many succeeded and the error that came next. The victim writes to
 * `plan.file` how many it has begun, and fails `plan.lag` ms into round `plan.round`, before or after its call.
 */
export async function repeat(pmix, name, plan) {
  const call = await collectives[name](pmix);
  const isVictim = pmix.self.rank === plan.victim;
  await pmix.fence();
  for (let round = 0; round < plan.rounds; round++) {
    const fail = () => isVictim && round === plan.round && (pause(plan.lag), faults[plan.fault]());
    if (isVictim) writeFileSync(plan.file, String(round));
    if (!plan.calls) fail();
    if (isVictim) writeFileSync(plan.file, String(round + 1));
    const outcome = call(round).then(
      () => undefined,
      (error) => error,
    );
    if (plan.calls && isVictim && round === plan.round) await new Promise(setImmediate).then(fail);
    const error = await outcome;
    if (error) return { successes: round, error: error.name === 'PmixError' ? error.code : error.stack };
  }
  return { successes: plan.rounds };
}
