import assert from 'node:assert/strict';

/** For two ranks: a large `getMany` gives what single gets give, however the values came and changed. */
export async function readInBulk(pmix, { rank }) {
  const [peer] = pmix.peers;
  const keys = Array.from({ length: 2001 }, (_, index) => `key ${index}`);
  const pairsOf = (owner) => keys.map((key) => [owner, key]);
  const valuesOf = (owner, round) =>
    keys.map(
      (_, index) =>
        [`${owner} ${round}`, round + 1 / 3, Uint8Array.of(owner, round), [owner, round]][index % 4],
    );
  for (const [round, collects] of [false, true, true, false].entries()) {
    valuesOf(rank, round).forEach((value, index) => pmix.put(keys[index], value));
    await pmix.commit();
    await pmix.fence(null, { PMIX_COLLECT_DATA: collects });
    const theirs = await pmix.getMany(pairsOf(peer));
    if (round === 0) assert.deepEqual(theirs, valuesOf(peer.rank, 0));
    assert.deepEqual(theirs, await Promise.all(keys.map((key) => pmix.get(peer, key))));
    assert.deepEqual(await pmix.getMany([[pmix.job, 'PMIX_JOB_SIZE'], ...pairsOf(pmix.self)]), [
      2,
      ...valuesOf(rank, round),
    ]);
    assert.equal(await pmix.get(pmix.self, keys[0]), `${rank} ${round}`);
    await pmix.fence();
  }
  pmix.put('late', rank);
  await pmix.commit();
  await pmix.fence(null, { PMIX_COLLECT_DATA: true });
  assert.equal((await pmix.getMany([...pairsOf(peer), [peer, 'late']])).at(-1), peer.rank);
  await pmix.fence();
}
