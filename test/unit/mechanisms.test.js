// The mechanisms that every layer shares.
import assert from 'node:assert/strict';
import { getEventListeners } from 'node:events';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { Deadline } from '../../build/lib/base/deadline.js';
import { deferred } from '../../build/lib/base/deferred.js';
import { Mutex } from '../../build/lib/base/mutex.js';
import { Stream } from '../../build/lib/base/stream.js';

const never = new Promise(() => {});

describe('a Mutex', () => {
  it('runs work in the order of asking, also after a failure, and says when it is free', async () => {
    const [seen, gate] = [[], deferred()];
    const mutex = new Mutex(() => seen.push('free'));
    const failing = mutex.run(() => gate.promise);
    const others = [1, 2].map((number) => mutex.run(() => seen.push(number)));
    await nextTurn();
    assert.deepEqual(seen, []);
    gate.reject(new Error('first'));
    await Promise.all([assert.rejects(failing, /first/), ...others]);
    assert.deepEqual(seen, [1, 2, 'free']);
  });

  it('passes on the turn of one that has stopped waiting, but not before it has come', async () => {
    const [seen, gate, mutex] = [[], deferred(), new Mutex()];
    void mutex.run(() => gate.promise);
    const impatient = () => Promise.reject(new Error('gave up'));
    await assert.rejects(
      mutex.run(() => seen.push('impatient'), impatient),
      /gave up/,
    );
    const last = mutex.run(() => seen.push('last'));
    await nextTurn();
    assert.deepEqual(seen, []);
    gate.resolve();
    await last;
    assert.deepEqual(seen, ['last']);
  });
});

describe('a Deadline', () => {
  it('gives a later stage only the time that is left', async () => {
    const deadline = new Deadline('fence', undefined, undefined, 0.05);
    await deadline.race(sleep(60));
    const stage = deadline.or(never);
    assert.ok(stage.millisecondsLeft < 0);
    await assert.rejects(stage.race(never), { code: 'PMIX_ERR_TIMEOUT', operation: 'fence' });
    assert.equal(deadline.lifted().millisecondsLeft, Infinity);
  });

  it('fails a stage with the first of its failures, also one without the time limit', async () => {
    const failure = deferred();
    const stage = new Deadline('fence').or(failure.promise).or(never).untimed();
    assert.equal(await stage.race(Promise.resolve(7)), 7);
    const waiting = stage.race(never);
    failure.resolve(new Error('ended'));
    await assert.rejects(waiting, /ended/);
    await assert.rejects(stage.race(never), /ended/);
  });

  it('shares one listener among all calls on a signal, and leaves none', async () => {
    const controller = new AbortController();
    const { signal } = controller;
    const race = (work) => new Deadline('get', { signal }).race(work);
    assert.equal(await race(Promise.resolve(7)), 7);
    assert.equal(getEventListeners(signal, 'abort').length, 0);
    const calls = Array.from({ length: 50 }, () => race(never).catch((reason) => reason));
    assert.equal(getEventListeners(signal, 'abort').length, 1);
    controller.abort('enough');
    assert.deepEqual(await Promise.all(calls), Array(50).fill('enough'));
    assert.equal(getEventListeners(signal, 'abort').length, 0);
  });
});

describe('a Stream', () => {
  it('gives all that it kept before it reports the overflow', async () => {
    const [stream, read] = [new Stream({ limit: { operation: 'events', most: 3, unit: 'items' } }), []];
    for (let item = 0; item < 5; item++) stream.push(item);
    const readAll = async () => {
      for await (const item of stream) read.push(item);
    };
    await assert.rejects(readAll, { code: 'PMIX_ERR_OUT_OF_RESOURCE' });
    assert.deepEqual(read, [0, 1, 2]);
  });
});
