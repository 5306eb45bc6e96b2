// Members are killed one after another, each while all repeat another call.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { generator } from '../random-values.js';
import { drawCalls } from './reference.js';

/** From outside, so that it can strike in the midst of anything. */
const killAfter = (seconds) =>
  spawn('sh', ['-c', `sleep ${seconds.toFixed(4)}; kill -KILL ${process.pid}`], { stdio: 'ignore' });

const repeatable = (comm, seed) => ({
  ...drawCalls(comm, seed),
  dup: () => [async () => (await comm.dup()).free(), undefined],
  split: () => [async () => (await comm.split(comm.rank % 2)).free(), undefined],
  stream() {
    const [large, source] = [new Uint8Array(1 << 20), (comm.rank + comm.size - 1) % comm.size];
    return [
      async () => void (await comm.sendrecv(large, (comm.rank + 1) % comm.size, { source })),
      undefined,
    ];
  },
});

/** Resolves, on a survivor, to what has to be the same on all. The `spared` lowest ranks are no victims. */
export async function surviveKills(world, names, seed, spared = 0) {
  const random = generator(seed);
  const history = [];
  let comm = world;
  const replace = async () => {
    const next = await comm.shrink();
    await comm.free();
    history.push(String((comm = next).group.members));
  };
  for (const name of names) {
    const [victim, lag] = [
      comm.group.members[spared + Math.floor(random() * (comm.size - spared))],
      random() * 0.03,
    ];
    await comm.barrier();
    if (comm.group.rankOf(victim) === comm.rank) killAfter(lag);
    if (name === 'shrink') {
      while (comm.group.has(victim)) await replace();
      continue;
    }
    if (name === 'agree') {
      // The victim alone says no, until it is gone.
      let rounds = 0;
      while (!(await comm.agree(comm.group.rankOf(victim) !== comm.rank))) rounds++;
      history.push(rounds);
    }
    const calls = [0, 1, 2].map((turn) =>
      repeatable(comm, seed + turn)[name === 'agree' ? 'barrier' : name](),
    );
    const repeat = async () => {
      for (;;) for (const [call, expected] of calls) assert.deepEqual(await call(), expected);
    };
    await assert.rejects(repeat(), { code: 'PMIX_GROUP_MEMBER_FAILED', failed: [victim] });
    await replace();
    assert.ok(!comm.group.has(victim));
  }
  await comm.free();
  return history;
}
