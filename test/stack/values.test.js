// Values on their way between processes: through a launcher, and to programs in other languages.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { library, typed } from 'pmix';
import { onEachLauncher } from '../support/launch.js';
import { program } from '../support/programs.js';
import { carried } from '../support/samples.js';
import { checkout, stack } from '../support/stack.js';

async function exchange(pmix) {
  await pmix.commit();
  await pmix.fence(null, { PMIX_COLLECT_DATA: true });
}

onEachLauncher('values', ({ run, launch }) => {
  it('of each type go to a C peer and back, and come from its own structs', async () => {
    const node = async (pmix) => {
      const { carried, comparable } = await import('../support/samples.js');
      for (const [type, sample] of carried) pmix.put(`js.${type}`, typed(type, sample));
      pmix.put('js.packed', await pmix.dataPack([typed('iofChannel', 6), 'ü', [0.5, -2, 1 / 3]]));
      await exchange(pmix);
      await exchange(pmix);
      for (const key of ['c', 'echo']) {
        for (const [type, sample] of carried) {
          const read = await pmix.getTyped(pmix.peers[0], `${key}.${type}`);
          assert.deepEqual(
            [key, read.type, comparable(type, read.value)],
            [key, type, comparable(type, sample)],
          );
        }
      }
      const packed = await pmix.get(pmix.peers[0], 'echo.packed');
      await pmix.fence();
      return pmix.dataUnpack(packed, ['iofChannel', 'string', 'double[]', 'string']);
    };
    const peer = { command: program('values'), args: carried.map(([type]) => type) };
    const job = await launch([{ run: node }, peer], { scope: { exchange } });
    assert.deepEqual((await job.results())[0], [6, 'ü', [0.5, -2], '0.33333333333333331']);
  });

  if (stack.python) {
    it('go to the official Python binding and back', async () => {
      const types =
        'bool byte size pid int int8 int16 int32 int64 uint uint8 uint16 double status rank'.split(' ');
      const node = async (pmix) => {
        const { samples } = await import('../support/samples.js');
        const values = { ...Object.fromEntries(types.map((type) => [type, samples[type]])), string: 'text' };
        // The binding of 4.2 cuts 64-bit numbers to 32 bits.
        if (library().major < 5) Object.assign(values, { int64: -5n });
        for (const [type, value] of Object.entries(values)) pmix.put(`js.${type}`, typed(type, value));
        await exchange(pmix);
        await exchange(pmix);
        for (const [type, value] of Object.entries(values)) {
          const read = await pmix.getTyped(pmix.peers[0], `echo.${type}`);
          assert.deepEqual([read.type, read.value], [type, value]);
        }
        await pmix.fence();
      };
      const peer = {
        command: stack.python,
        args: [join(checkout, 'test/programs/values.py'), 'string', ...types],
      };
      await (await launch([{ run: node }, peer], { scope: { exchange, types } })).results();
    });
  }

  it('nested at random arrive exactly, by put, by event and by publish', async () =>
    await run(
      2,
      async (pmix, { rank }) => {
        const { randomValues } = await import('../support/random-values.js');
        const valuesOf = (seed) => Array.from({ length: 150 }, randomValues(seed).bind(null, 0));
        const [mine, theirs] = [valuesOf(rank + 1), valuesOf(2 - rank)];
        const byKey = (prefix, values, side) =>
          Object.fromEntries(values.map((value, at) => [`${prefix}.${at}`, value[side]]));
        const [peer] = pmix.peers;
        const events = pmix.events(-5000 - rank);
        await events.ready;

        for (const [key, value] of Object.entries(byKey('put', mine, 0))) pmix.put(key, value);
        await pmix.publish(byKey(`from${rank}`, mine, 0));
        await exchange(pmix);
        await pmix.notifyEvent(-5000 - peer.rank, 'PMIX_RANGE_NAMESPACE', byKey('event', mine, 0));

        const { info } = (await events.next()).value;
        const published = await pmix.lookup(Object.keys(byKey(`from${peer.rank}`, theirs, 1)));
        for (const [at, [, expected]] of theirs.entries()) {
          assert.deepEqual(await pmix.get(peer, `put.${at}`), expected);
          assert.deepEqual(info[`event.${at}`], expected);
          assert.deepEqual(published[at].value, expected);
        }
        await pmix.fence();
      },
      { scope: { exchange } },
    ));

  it('that are put again replace the old ones, whatever their type', async () =>
    await run(
      2,
      async (pmix) => {
        const { samples } = await import('../support/samples.js');
        const versions = (n) => ({
          strings: [`text ${n}`],
          mixed: [1, ['same', n]],
          info: typed('info[]', { 'a.b': [`${n}`] }),
          apps: typed('app[]', [{ ...samples.app, count: n }]),
          geometry: typed('geometry', {
            ...samples.geometry,
            coordinates: [{ view: 1, coordinates: [1, n] }],
          }),
          procInfo: typed('procInfo', { ...samples.procInfo, hostname: null, exitCode: 0, pid: n }),
        });
        for (const [key, value] of Object.entries(versions(1))) pmix.put(key, value);
        await exchange(pmix);
        await pmix.fence();
        for (const [key, value] of Object.entries(versions(2))) pmix.put(key, value);
        await exchange(pmix);
        for (const proc of [pmix.self, ...pmix.peers]) {
          const get = (key) =>
            pmix.get(proc, key, { PMIX_GET_REFRESH_CACHE: proc !== pmix.self || undefined });
          assert.deepEqual(await get('strings'), ['text 2']);
          assert.deepEqual(await get('mixed'), [1, ['same', 2]]);
          assert.deepEqual(await get('info'), { 'a.b': ['2'] });
          assert.equal((await get('apps'))[0].count, 2);
          assert.deepEqual((await get('geometry')).coordinates[0].coordinates, [1, 2]);
          assert.equal((await get('procInfo')).pid, 2);
        }
        await pmix.fence();
      },
      { scope: { exchange } },
    ));

  it('keep every digit of a number, and long texts and topologies arrive whole', async () =>
    await run(2, async (pmix) => {
      const numbers = [1 / 3, 1e-9, -0, Math.PI * 1e5];
      for (const value of [...numbers, numbers, 'long '.repeat(50_000), new Uint8Array(3 << 20).fill(7)]) {
        assert.deepEqual(await pmix.allgather('exact', value), [value, value]);
      }
      pmix.put('third', 1 / 3);
      const third = await pmix.getTyped(pmix.self, 'third');
      assert.equal(third.type, 'double');
      assert.deepEqual(await pmix.allgather('passed on', third), [1 / 3, 1 / 3]);

      const topology = typed('topology', await pmix.loadTopology());
      if (library().major < 7) return assert.throws(() => pmix.put('k', topology), /needs PMIx 7 or later/);
      const shape = ({ xml }) => xml.match(/<object type="\w+"/g);
      for (const one of await pmix.allgather('hardware', topology)) {
        assert.deepEqual(shape(one), shape(topology.value));
      }
    }));
});
