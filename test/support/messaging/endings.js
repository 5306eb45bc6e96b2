// A member that ends in good order, at awkward moments.
/* global sleep, block */
import assert from 'node:assert/strict';
import { openWorld } from '../communicators.js';

/** Keeps the thread from its links, as a computation does. */
export const blockFor = (milliseconds) =>
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);

const scope = { openWorld, block: blockFor };

export function defineEndingTests({ run, launch }) {
  it('delivers all that a member has sent before it exits, to one that is busy and writes back', async () => {
    const work = async () => {
      const { world } = await openWorld();
      const sizes = [100_000, 100_000, 100_000, ...Array(20).fill(100)];
      if (world.rank === 0) {
        for (const size of sizes) await world.send(new Uint8Array(size), 1);
        process.exit(0);
      }
      for (const [index, size] of sizes.entries()) {
        if (index % 3 === 0 && index < 6) block(150);
        for (let reply = 0; reply < 3; reply++) world.send(reply, 0).catch(() => {});
        assert.equal((await world.recv({ source: 0 })).value.length, size);
      }
      await assert.rejects(world.recv(), { failed: [world.group.members[0]] });
      return 'all there';
    };
    const [, { error, value }] = (
      await (await launch({ count: 2, run: work }, { scope, recoverable: true })).wait()
    ).ranks;
    assert.ifError(error);
    assert.equal(value, 'all there');
  });

  it('lets no member down by finalizing after an agreement, in free or in accept', async () => {
    const work = async (pmix, { rank, barrier }) => {
      const [first, second, third] = [await openWorld('a'), await openWorld('b'), await openWorld('c')];
      const listening = rank === 1 && first.world.recv({ source: 0 }).catch(() => {});
      if (rank === 0) await sleep(30);
      if (rank === 1) setTimeout(block, 40, 100);
      assert.equal(await first.world.agree(rank === 1), false);
      await (listening || first.session.finalize());

      const freeing = rank === 0 && second.world.free().catch(() => {});
      if (rank === 0) await second.session.finalize();
      await barrier();
      await (freeing || second.world.free());

      const accepting = third.world.accept({ file: `${process.env.TMPDIR}/${third.world.id}` });
      const code = rank === 0 ? 'PMIX_GROUP_MEMBER_FAILED' : 'PMIX_ERR_INIT';
      await Promise.all([
        assert.rejects(accepting, { code }),
        rank === 1 && sleep(50).then(() => third.session.finalize()),
      ]);
      await barrier();
    };
    await run(2, work, { scope });
  });
}
