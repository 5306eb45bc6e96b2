/* global binds, mapsApplications */
import assert from 'node:assert/strict';
import { fromClient, fromTool } from '../support/blocks.js';
import { onEachLauncher } from '../support/launch.js';
import { stack } from '../support/stack.js';

async function couple(pmix, { all, launch, coupler, couplings }) {
  const [host] = await all.hosts(pmix);
  const options = { oversubscribe: true };
  const [ocean, ice, land] = await Promise.all([
    launch('ocean', [coupler('deep', { count: 2 }, 2), coupler('shelf', { perNode: 1 }, 2)], all, options),
    launch('ice', [coupler('floes')], all.part('here', { hosts: [host] }), options),
    launch('land', [coupler('soil')], all.part('any', { nodes: 1 }), options),
  ]);
  assert.deepEqual([ocean.name, ocean.hosts], ['ocean', [host]]);
  assert.deepEqual(await pmix.psetMembers('ice').then((members) => members.map(String)), [
    `${ice.job.nspace}:0`,
  ]);
  await Promise.all([ocean.couple(ice), land.couple(ocean)]);
  for (const block of [ocean, ice, land]) assert.equal((await block.wait()).status, 0);
  const sea = ['ocean(3) deep', 'ocean(3) deep', 'ocean(3) shelf'];
  assert.deepEqual(couplings(), [
    { members: [...sea, 'ice(1) floes'].map((who) => `${who} ${host}`), remote: 1 },
    { members: ['land(1) soil', ...sea].map((who) => `${who} ${host}`), remote: 3 },
  ]);
}

/** The launching process is so busy that it hears of the coupling and of the blocks' ends at once. */
async function coupleWhileBusy(pmix, { all, launch, coupler, couplings }) {
  const [ocean, ice] = await Promise.all(
    ['ocean', 'ice'].map((name) => launch(name, [coupler(name)], all, { oversubscribe: true })),
  );
  const coupled = ocean.couple(ice);
  const nothing = new Int32Array(new SharedArrayBuffer(4));
  const busy = setInterval(() => Atomics.wait(nothing, 0, 0, 1000), 50);
  await coupled.finally(() => clearInterval(busy));
  for (const block of [ocean, ice]) assert.equal((await block.wait()).status, 0);
  assert.equal(couplings().length, 1);
}

/** Every process hears events that have the protocol's code and key, and no message in them. */
async function coupleAmidNoise(pmix, { all, launch, coupler, couplings }) {
  const [ocean, ice] = await Promise.all(
    ['ocean', 'ice'].map((name) => launch(name, [coupler(name)], all, { oversubscribe: true })),
  );
  const jobs = [ocean.job.nspace, ice.job.nspace];
  const requests = [{ jobs }, { port: 'p', jobs: 7 }, { port: 'p', jobs: [jobs[0]] }];
  const texts = ['{', 'null', ...requests.map((rest) => JSON.stringify({ kind: 'request', ...rest }))];
  // The server keeps these, and so a block gets them as soon as it listens.
  for (const text of texts) {
    const info = { 'node.pmix.coupling.1': text, PMIX_EVENT_NON_DEFAULT: true };
    await pmix.notifyEvent(-1_886_218_617, 'PMIX_RANGE_SESSION', info);
  }
  await ocean.couple(ice);
  for (const block of [ocean, ice]) assert.equal((await block.wait()).status, 0);
  assert.equal(couplings().length, 1);
}

async function control(pmix, { all, launch, sleeper, stop }) {
  const options = { oversubscribe: true };
  const first = await launch('first', [sleeper({ count: 2 })], all, options);
  const second = await launch('second', [sleeper()], all, options);
  // PRRTE 3 fails the spawn of a job that fails at once.
  const failing = await launch(
    'failing',
    [{ name: 'sh', command: 'sh', args: ['-c', 'sleep 1; exit 3'] }],
    all,
    options,
  );
  assert.equal((await failing.wait()).status, 3);
  await assert.rejects(first.couple(failing), /'failing' ended with status 3 before it was coupled/);
  await assert.rejects(first.couple(first), RangeError);
  await assert.rejects(first.kill('SIGNONE'), TypeError);

  const refused = (code, message, ...request) => assert.rejects(launch(...request), { code, message });
  const one = [sleeper()];
  await refused('PMIX_ERR_EXISTS', /already a process set 'first'/, 'first', one);
  await refused('PMIX_ERR_OUT_OF_RESOURCE', /'two' takes 2 nodes/, 'x', one, all.part('two', { nodes: 2 }));
  await refused('PMIX_ERR_OUT_OF_RESOURCE', /take 2 nodes together/, 'x', one, all.divide({ a: 1, b: 1 }).a);
  await refused(
    'PMIX_ERR_NOT_FOUND',
    /the host 'nowhere'/,
    'x',
    one,
    all.part('far', { hosts: ['nowhere'] }),
  );
  const alone = all.part('alone', { nodes: 1, dedicated: true });
  await refused('PMIX_ERR_RESOURCE_BUSY', /others are using/, 'x', one, alone);
  const mixed = [sleeper({ perCore: 1 }), sleeper({ count: 1 }, 'other')];
  if (!binds) await refused('PMIX_ERR_NOT_SUPPORTED', /does not bind/, 'x', [sleeper({ perPackage: 1 })]);
  else await refused('PMIX_ERR_OUT_OF_RESOURCE', /oversubscribe/, 'x', [sleeper({ count: 5000 })]);
  if (!mapsApplications) await refused('PMIX_ERR_NOT_SUPPORTED', /gives perCore/, 'x', mixed);
  assert.deepEqual((await pmix.psets()).sort(), ['first', 'second']);

  await first.kill();
  assert.equal((await first.wait()).status, 143);
  assert.deepEqual(await first.processes(), []);
  await first.kill();
  assert.deepEqual(
    (await second.processes()).map(({ exitCode }) => exitCode),
    [null],
  );
  const again = await launch('first', one, all, options);
  assert.deepEqual(await stop(second, again), [137, 137]);
}

onEachLauncher('compute blocks', (suite) => {
  const binds = suite.launcher === 'prrte';
  const variables = { binds, mapsApplications: binds && stack.prrte.major >= 5 };
  it('are coupled although other events use the same code', () => fromClient(suite, coupleAmidNoise));
  for (const [role, from] of Object.entries({ client: fromClient, tool: fromTool })) {
    it(`are labelled, coupled and awaited from a ${role}`, () => from(suite, couple));
    it(`count as coupled when they end before a busy ${role} has heard`, () => from(suite, coupleWhileBusy));
    it(`are signalled, and refused where they do not fit, from a ${role}`, () =>
      from(suite, control, variables));
  }
});
