// No value crashes the process: each bad one gets an error that names its cause, and the client goes on.
import assert from 'node:assert/strict';
import {
  attributeKey,
  attributeName,
  Client,
  Proc,
  required,
  statusName,
  statusNumber,
  typed,
  typedEntries,
} from 'pmix';
import { notCarried, samples } from '../support/samples.js';

const nested = (depth) => (depth === 0 ? 1 : [nested(depth - 1)]);

function detached(array) {
  structuredClone(array.buffer, { transfer: [array.buffer] });
  return array;
}

function revoked(target) {
  const { proxy, revoke } = Proxy.revocable(target, {});
  revoke();
  return proxy;
}

describe('bad values', () => {
  let pmix;
  let keys = 0;
  before(async () => (pmix = await Client.init({}, { singleton: true })));
  afterEach('the client still works', async () => assert.equal(await stored('fine'), 'fine'));
  after(() => pmix.finalize());

  async function stored(value) {
    pmix.put(`key${++keys}`, value);
    return pmix.get(pmix.self, `key${keys}`);
  }

  const refuses = (value, name, message) => assert.throws(() => pmix.put('k', value), { name, message });
  const refusesDirectives = (directives, name, message) =>
    assert.rejects(pmix.fence(null, directives), { name, message });

  it('of a kind that PMIx lacks', () => {
    const strangers = [undefined, null, Symbol('s'), () => 1, {}, new Map(), new Date(), new ArrayBuffer(1)];
    for (const value of [...strangers, new DataView(new ArrayBuffer(1)), Object(1), required(1)]) {
      refuses(value, 'TypeError', /^The value of 'k' takes a boolean, number, /);
      refuses([1, [value]], 'TypeError', /^The value of 'k'\[1\]\[0\] takes /);
    }
    refuses(new Array(3), 'TypeError', /'k'\[0\] takes .* got undefined/);
    refuses([], 'TypeError', /empty array, whose type has to be named/);
    assert.throws(() => typed('unit32', 1), /typed takes the name of a type first.* got 'unit32'/);
  });

  it('of the wrong type for each C type', async () => {
    for (const type of Object.keys(samples).filter((name) => name !== 'value')) {
      for (const wrong of [Symbol('s'), null, () => 1]) {
        const named = (error) => /^values\[0\]|directives in values/.test(error.message) || error.code;
        await assert.rejects(pmix.dataPack([typed(type, wrong)]), (error) => !!named(error), type);
        await assert.rejects(pmix.dataPack([typed(`${type}[]`, [wrong])]), (error) => !!named(error), type);
      }
    }
    refuses(typed('uint32', '7'), 'TypeError', /takes a whole number \(uint32\); got '7'/);
    refuses(typed('scope', 'PMIX_NEAR'), 'TypeError', /a name such as 'PMIX_LOCAL'/);
    refuses(typed('envar', { value: 'x' }), 'TypeError', /'k'\.name takes a string; got undefined/);
    refuses(typed('app', samples.app), 'TypeError', /PMIx has 'app' only in arrays/);
    refuses(typed('pointer', 1), 'TypeError', /a C pointer, which JavaScript cannot give/);
    await refusesDirectives({ PMIX_NODE_MAP: Buffer.from('blob') }, 'TypeError', /what generateRegex/);
  });

  it('out of range, while the limits themselves pass', async () => {
    for (const bits of [8n, 16n, 32n, 64n]) {
      const ranges = {
        [`int${bits}`]: [-(2n ** (bits - 1n)), 2n ** (bits - 1n) - 1n],
        [`uint${bits}`]: [0n, 2n ** bits - 1n],
      };
      for (const [type, [least, most]] of Object.entries(ranges)) {
        for (const value of [least, most]) assert.equal(BigInt(await stored(typed(type, value))), value);
        for (const value of [least - 1n, most + 1n, 0.5, NaN, Infinity]) {
          refuses(typed(type, value), 'RangeError', new RegExp(`from ${least} to ${most} \\(${type}\\)`));
        }
      }
    }
    refuses(2n ** 63n, 'RangeError', /\(int64\); got 9223372036854775808n/);
    refuses(typed('uint64', 2 ** 53), 'RangeError', /too large to be exact: pass a bigint/);
    refuses(typed('float', 1e39), 'RangeError', /takes a float, which cannot hold 1e\+39/);
    refuses(typed('double', 2n ** 53n + 1n), 'RangeError', /takes a double, which cannot hold/);
    for (const rank of [-1, 2 ** 32, 0.5]) refuses(new Proc('job', rank), 'RangeError', /whole rank/);
  });

  it('with digits that libpmix would round away, unless they stay in the process', async () => {
    const rounded = /has the number .*only six decimals.*send a string/s;
    const values = [
      typed('double', 1.2e-9),
      typed('double[]', [1, 1 / 3]),
      typed('float', Math.fround(1 / 3)),
    ];
    for (const value of [...values, [typed('double', 1e-9), 'mixed'], typed('info[]', { 'a.b': values[0] })])
      refuses(value, 'RangeError', rounded);
    await assert.rejects(
      pmix.notifyEvent(-5000, 'PMIX_RANGE_SESSION', { PMIX_STORAGE_BW_MAX: 1 / 3 }),
      rounded,
    );
    for (const number of [2 ** 24 + 1, 1e-50, 1 / 3])
      refuses(typed('float', number), 'RangeError', /Math.fround/);
    for (const number of [0.000001, -0, 1e300, NaN, 123456.789012])
      assert.equal(await stored(typed('double', number)), number);
    assert.equal(await stored(typed('float', 0.1)), Math.fround(0.1));
    pmix.put('near', values[0], 'PMIX_INTERNAL');
    assert.equal(await pmix.get(pmix.self, 'near'), 1.2e-9);
  });

  it('that C strings cannot hold', async () => {
    refuses('a\0b', 'TypeError', /cannot hold a NUL character/);
    refuses(['ok', '\ud800'], 'TypeError', /'k'\[1\] cannot hold a lone surrogate/);
    refuses(new Proc('é'.repeat(128), 0), 'RangeError', /at most 255 bytes; got 256/);
    refuses(typed('envar', { name: 'A', value: '', separator: '::' }), 'RangeError', /at most 1 bytes/);
    assert.deepEqual(await stored(new Proc('n'.repeat(255), 0)), new Proc('n'.repeat(255), 0));
  });

  it('under a key that is empty, too long, reserved or no text', async () => {
    const keysAndErrors = [
      ['', /cannot be empty/],
      ['k'.repeat(512), /at most 511 bytes/],
      ['a\0', /NUL/],
      [7, /takes a string; got 7/],
      ['pmix.mine', /reserved/],
      ['PMIX_JOB_SIZE', /reserved/],
    ];
    for (const [key, message] of keysAndErrors) {
      assert.throws(() => pmix.put(key, 1), message);
      await assert.rejects(pmix.lookup([key]), message);
      await assert.rejects(pmix.unpublish([key]), message);
      if (key !== 7) await assert.rejects(pmix.publish({ [key]: 1 }), message);
    }
    pmix.put('k'.repeat(511), 1);
    assert.equal(await pmix.get(pmix.self, 'k'.repeat(511)), 1);
  });

  it('in directives', async () => {
    await refusesDirectives({ PMIX_COLECT_DATA: true }, 'TypeError', /Did you mean PMIX_COLLECT_DATA\?/);
    await refusesDirectives(
      { PMIX_TIMEOUT: '5' },
      'TypeError',
      /^PMIX_TIMEOUT takes a whole number.* got '5'/,
    );
    await refusesDirectives({ PMIX_TIMEOUT: typed('string', '5') }, 'TypeError', /^PMIX_TIMEOUT takes/);
    await refusesDirectives(
      { signal: AbortSignal.abort() },
      'TypeError',
      /Options come after the directives/,
    );
    await refusesDirectives({ 'pmix.invented': 1 }, 'TypeError', /Name it with typed/);
    await refusesDirectives([['PMIX_TIMEOUT']], 'TypeError', /not a \[name, value\] pair/);
    for (const wrong of [null, 5, 'x', new Map()])
      await refusesDirectives(wrong, 'TypeError', /are an object/);
  });

  it('that contain themselves or are nested too deeply', async () => {
    const ring = [1];
    ring.push(ring);
    refuses(ring, 'RangeError', /nested more than 32 deep, or contains itself/);
    const directives = {};
    directives['my.self'] = typed('info[]', directives);
    await refusesDirectives(directives, 'RangeError', /contains itself/);
    refuses(nested(33), 'RangeError', /nested more than 32 deep/);
    assert.deepEqual(await stored(nested(32)), nested(32));
  });

  it('that grow past the limit of depth by being read and wrapped again', async () => {
    const grow = async () => {
      let value = 1;
      for (let round = 0; round < 200; round++) {
        pmix.put(`deep${round}`, [value, 'x']);
        value = await pmix.getTyped(pmix.self, `deep${round}`);
      }
    };
    await assert.rejects(grow(), { name: 'RangeError', message: /nested more than 32 deep/ });
  });

  it('that are huge, or only look small', async () => {
    refuses(new Array(2 ** 32 - 1), 'RangeError', /at most 1048576 elements/);
    refuses(new Int8Array(2 ** 20 + 1), 'RangeError', /limit of 1048576 elements/);
    refuses(new Uint8Array(2 ** 30 + 1), 'RangeError', /limit of 1 GiB/);
    const row = new Array(2000).fill(true);
    refuses(new Array(2000).fill(row), 'RangeError', /limit of 1048576 elements/);
    pmix.put('megabyte', new Uint8Array(2 ** 20));
    refuses(new Array(2000).fill(await pmix.getTyped(pmix.self, 'megabyte')), 'RangeError', /limit of 1 GiB/);
  });

  it('whose memory has gone', async () => {
    refuses(detached(new Uint8Array(8)), 'TypeError', /lost its memory/);
    refuses(detached(new Float64Array(8)), 'TypeError', /lost its memory/);
    await assert.rejects(pmix.dataUnpack(detached(new Uint8Array(8)), ['bool']), /lost its memory/);

    const bytes = Uint8Array.of(1, 2, 3);
    let reads = 0;
    const late = Object.defineProperty([bytes, 'x'], 1, { get: () => (reads++ && detached(bytes), 'x') });
    assert.deepEqual(await stored(late), [Uint8Array.of(1, 2, 3), 'x']);
  });

  it('that run code of their own', async () => {
    const fail = () => assert.fail('its own error');
    refuses(Object.defineProperty([1], 0, { get: fail }), 'AssertionError', 'its own error');
    refuses(typed('timeval', new Proxy({}, { get: fail })), 'AssertionError', 'its own error');
    await refusesDirectives(new Proxy({}, { ownKeys: fail }), 'AssertionError', 'its own error');
    refuses(revoked([]), 'TypeError', /revoked/);
    refuses(new Proxy(new Uint8Array(1), {}), 'TypeError', /takes a boolean/);
    refuses(
      { toString: fail, valueOf: fail, [Symbol.for('nodejs.util.inspect.custom')]: fail },
      'TypeError',
      /takes a/,
    );

    let reads = 0;
    refuses(
      new Proxy([1], { get: (array, key) => (key === '0' && reads++ > 1 ? 'x' : array[key]) }),
      'TypeError',
      /got 'x'/,
    );
    assert.deepEqual(await stored(new Proxy([1, 2], {})), [1, 2]);
    const boastful = Object.defineProperties(Uint8Array.of(5), {
      length: { value: 1e9 },
      byteLength: { value: 1e9 },
    });
    assert.deepEqual(await stored(boastful), Uint8Array.of(5));
  });

  it('of a type that this libpmix would lose or crash on', () => {
    for (const [type, sample] of notCarried) {
      const refusal = (error) =>
        error.code === 'PMIX_ERR_NOT_SUPPORTED' && error.message.includes(`'${type}'`);
      assert.throws(() => pmix.put('k', typed(type, sample)), refusal);
      assert.throws(() => pmix.put('k', [1, typed('info[]', { 'a.b': typed(type, sample) })]), refusal);
    }
  });

  it('as the name of an attribute or status', () => {
    assert.equal(statusName(statusNumber('PMIX_ERR_TIMEOUT')), 'PMIX_ERR_TIMEOUT');
    assert.throws(() => statusNumber('TIMEOUT'), /A status is a name such as/);
    assert.equal(attributeName(attributeKey('PMIX_JOB_SIZE')), 'PMIX_JOB_SIZE');
    assert.equal(attributeName('site.colour'), undefined);
    assert.throws(() => attributeKey('PMIX_JOBSIZE'), /Did you mean PMIX_JOB_SIZE/);
  });

  it('but keys that objects inherit, repeats and flags are kept', async () => {
    const info = await stored(
      typed('info[]', [
        ['__proto__', 1],
        ['constructor', 2],
        ['x', 3],
        ['x', required(4n)],
      ]),
    );
    assert.deepEqual(Object.entries(info), [
      ['__proto__', 1],
      ['constructor', 2],
      ['x', 4n],
      ['node.pmix.repeats', { x: [3, 4n] }],
    ]);
    assert.deepEqual(
      typedEntries(info)
        .slice(2)
        .map(([key, value]) => [key, value.type, value.required]),
      [
        ['x', 'double', false],
        ['x', 'int64', true],
      ],
    );
  });
});
