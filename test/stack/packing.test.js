import assert from 'node:assert/strict';
import { Client, typed } from 'pmix';
import { randomValues } from '../support/random-values.js';
import { comparable, everyForm } from '../support/samples.js';
import { stack } from '../support/stack.js';

const missing = [
  'undefined regex dataType procStats nodeStats',
  stack.pmix > 5 ? 'diskStats netStats' : 'device resourceBlockDirective resourceUnit nodePid',
  stack.pmix < 7 ? 'cpuset regex2 allocInheritance' : '',
].flatMap((names) => names.split(' '));

describe('packing', () => {
  let pmix;
  before(async () => (pmix = await Client.init({}, { singleton: true })));
  after(() => pmix.finalize());

  it('gives back each type that this libpmix packs, and refuses the others', async () => {
    for (const [type, sample] of everyForm) {
      const packing = pmix.dataPack([typed(type, sample), 'end']);
      if (missing.includes(type.replace('[]', ''))) {
        await assert.rejects(packing, { name: 'PmixError' }, type);
        continue;
      }
      const [value, end] = await pmix.dataUnpack(await packing, [type, 'string']);
      assert.deepEqual([type, comparable(type, value), end], [type, comparable(type, sample), 'end']);
    }
  });

  it('round-trips nested values made at random', async () => {
    for (let seed = 1; seed <= 20; seed++) {
      const next = randomValues(seed);
      const pairs = Array.from({ length: 40 }, () => next());
      const bytes = await pmix.dataPack(
        [
          typed(
            'value[]',
            pairs.map(([input]) => input),
          ),
        ],
        { peer: pmix.self },
      );
      const [values] = await pmix.dataUnpack(bytes, ['value[]'], { peer: pmix.self });
      assert.deepEqual(
        values,
        pairs.map(([, expected]) => expected),
        `seed ${seed}`,
      );
    }
  });

  it('finds the length of an array by itself', async () => {
    for (const length of [0, 1, 2, 16, 17, 70_000]) {
      const texts = Array.from({ length }, (_, at) => `${at}`);
      const bytes = await pmix.dataPack([typed('string[]', texts), 1e-9]);
      assert.deepEqual(await pmix.dataUnpack(bytes, ['string[]', 'double']), [texts, 1e-9]);
    }
    assert.deepEqual(await pmix.dataUnpack(await pmix.dataPack([]), []), []);
    const joined = Buffer.concat([await pmix.dataPack(['a']), await pmix.dataPack([true])]);
    assert.deepEqual(await pmix.dataUnpack(joined, ['string', 'bool']), ['a', true]);
  });

  it('says where the bytes and the types part ways', async () => {
    const bytes = await pmix.dataPack(['one', [1n, 2n]]);
    await assert.rejects(pmix.dataUnpack(bytes, ['string', 'int64']), /2 values were packed.*'int64\[\]'/);
    await assert.rejects(pmix.dataUnpack(bytes, ['string', 'int64[]', 'bool']), /end before types\[2\]/);
    await assert.rejects(pmix.dataUnpack(bytes, ['text']), /types\[0\] takes the name of a type/);
    await assert.rejects(pmix.dataPack([1], { peer: { nspace: 'unknown', rank: 0 } }), {
      code: 'PMIX_ERR_NOT_FOUND',
    });
    await assert.rejects(pmix.dataUnpack('bytes', []), /takes a Uint8Array/);
  });

  it('refuses bytes that are cut short', async () => {
    const bytes = await pmix.dataPack([
      ['a', 2, [3n], typed('info[]', { 'a.b': Uint8Array.of(1, 2) }), pmix.self],
    ]);
    for (let length = 0; length < bytes.length; length++) {
      await assert.rejects(
        pmix.dataUnpack(bytes.subarray(0, length), ['value[]']),
        { name: 'PmixError' },
        `${length}`,
      );
    }
  });

  // The sanitizer would report what libpmix does in the trial.
  if (!stack.sanitized) {
    it('survives bytes that were packed as another type', async () => {
      const packed = [
        ['text', 'more'],
        [2.5, -1],
        typed('uint32[]', [2 ** 32 - 1, 39, 24, 7]),
        pmix.self,
        typed('info[]', { 'a.b': [1n] }),
        Uint8Array.of(9, 200, 3, 1, 22),
      ];
      let refused = 0;
      for (const value of packed) {
        const bytes = await pmix.dataPack([value]);
        for (const type of [
          'string[]',
          'double[]',
          'value[]',
          'info[]',
          'array[]',
          'proc[]',
          'bytes[]',
          'envar[]',
        ]) {
          await pmix.dataUnpack(bytes, [type]).catch((error) => {
            assert.equal(error.name, 'PmixError');
            refused++;
          });
        }
      }
      assert.ok(refused > packed.length);
    });
  }

  it('compresses long data and restores it', async () => {
    const data = Uint8Array.from({ length: 100_000 }, (_, at) => at % 7);
    const compressed = await pmix.dataCompress(data);
    assert.ok(compressed.length < 1000);
    assert.deepEqual(await pmix.dataDecompress(compressed), data);
    for (const length of [0, 10]) assert.equal(await pmix.dataCompress(new Uint8Array(length)), undefined);
    for (const broken of [
      new Uint8Array(),
      Uint8Array.of(1),
      compressed.subarray(0, 12),
      new Uint8Array(40).fill(255),
    ]) {
      await assert.rejects(pmix.dataDecompress(broken), { code: 'PMIX_ERR_UNPACK_FAILURE' });
    }
  });
});
