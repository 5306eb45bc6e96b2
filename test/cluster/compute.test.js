/* global mapsApplications, cores, packages */
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { fromClient, fromTool } from '../support/blocks.js';
import { onEachLauncher } from '../support/launch.js';
import { stack } from '../support/stack.js';

/** How many different values the processors have in one of their topology files. */
function distinct(file) {
  const processors = readdirSync('/sys/devices/system/cpu').filter((name) => /^cpu\d+$/.test(name));
  return new Set(
    processors.map((name) => readFileSync(`/sys/devices/system/cpu/${name}/topology/${file}`, 'utf8')),
  ).size;
}

const variables = {
  mapsApplications: stack.prrte.major >= 5,
  cores: distinct('thread_siblings_list'),
  packages: distinct('physical_package_id'),
};

async function couple(pmix, { all, launch, coupler, couplings }) {
  assert.deepEqual(await all.hosts(pmix), ['n1', 'n2']);
  const ocean = await launch('ocean', [coupler('ocean', { count: 3 })], all.part('east', { hosts: ['n2'] }));
  const ice = await launch('ice', [coupler('ice', { perNode: 2 })], all.divide({ west: 1, rest: 1 }).west);
  await ocean.couple(ice);
  assert.deepEqual([(await ocean.wait()).status, (await ice.wait()).status], [0, 0]);
  const members = [...Array(3).fill('ocean(3) ocean n2'), ...Array(2).fill('ice(2) ice n1')];
  assert.deepEqual(couplings(), [{ members, remote: 2 }]);
}

async function place(pmix, { all, launch, sleeper, hostsOf, stop }) {
  const landing = async (apps, resources, options) => {
    const block = await launch('block', apps, resources, options);
    const hosts = await hostsOf(block);
    assert.deepEqual(await stop(block), [137]);
    return ['n1', 'n2'].map((node) => hosts.filter((host) => host === node).length);
  };
  const [n1, n2] = ['n1', 'n2'].map((host) => all.part(host, { hosts: [host] }));
  const lifted = { oversubscribe: true };
  assert.deepEqual(await landing([sleeper({ count: 4 })]), [2, 2]);
  assert.deepEqual(await landing([sleeper({ perNode: 1 }), sleeper({ perNode: 2 }, 'other')]), [3, 3]);
  assert.deepEqual(await landing([sleeper({ perNode: 5 })], all, lifted), [5, 5]);
  assert.deepEqual(await landing([sleeper({ perCore: 1 })], n2, lifted), [0, cores]);
  assert.deepEqual(await landing([sleeper({ perPackage: 1 })], all, lifted), [packages, packages]);
  if (mapsApplications) {
    const mixed = [sleeper({ perPackage: 1 }), sleeper({ perNode: 1 }, 'other')];
    assert.deepEqual(await landing(mixed, n2, lifted), [0, packages + 1]);
  }
  for (const rule of [{ count: 5 }, { perNode: 5 }, { perPackage: 5 }]) {
    await assert.rejects(launch('block', [sleeper(rule)], n2), { code: 'PMIX_ERR_OUT_OF_RESOURCE' });
  }

  const neighbour = await launch('neighbour', [sleeper()], n1);
  const own = all.part('own', { nodes: 1, dedicated: true });
  const owner = await launch('owner', [sleeper()], own);
  assert.deepEqual(await hostsOf(owner), ['n2']);
  assert.deepEqual(await landing([sleeper({ count: 2 })]), [2, 0]);
  assert.deepEqual(await landing([sleeper()], own.part('inner', { nodes: 1 })), [0, 1]);
  await assert.rejects(launch('block', [sleeper()], n2), { code: 'PMIX_ERR_RESOURCE_BUSY' });
  await stop(owner, neighbour);
  assert.deepEqual(await landing([sleeper()], n2), [0, 1]);
}

function define(suite) {
  for (const [role, from] of Object.entries({ client: fromClient, tool: fromTool })) {
    it(`land on the nodes asked for and are coupled, from a ${role}`, () => from(suite, couple));
    it(`are placed by each rule, and keep dedicated nodes, from a ${role}`, () =>
      from(suite, place, variables));
  }
}

onEachLauncher('compute blocks on two nodes', define, { hosts: ['n1:4', 'n2:4'] });
