// This package's side of the benchmark. Usage: work.js NAME SIZE. The work is that of work.c.
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Proc } from 'pmix';
import { median } from '../statistics.js';

const pmix = await Client.init();
const { rank } = pmix.self;
const ofRank = (number) => new Proc(pmix.job.nspace, number);
const now = () => performance.now() * 1000;

const serverKibibytes = () =>
  Number(/^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${process.ppid}/status`, 'utf8'))[1]);
/** How many KiB the server has grown for each group. */
let growth;

async function medianOf(count, work, { before, after } = {}) {
  const samples = [];
  for (let round = 0; round < count; round++) {
    await before?.();
    const start = now();
    const result = await work(round);
    samples.push(now() - start);
    await after?.(result);
  }
  return median(samples);
}

async function exchangeKeys(count) {
  const keys = Array.from({ length: count }, (_, index) => `key${index}`);
  for (const key of keys) pmix.put(key, key);
  await pmix.commit();
  await pmix.fence(null, { PMIX_COLLECT_DATA: true });
  return keys;
}

const constructs = (rounds, construct) =>
  medianOf(rounds, (round) => construct(`group${round}`), {
    before: () => pmix.fence(),
    after: (group) => group.destruct(),
  });

const works = {
  async get(count) {
    const [keys, peer] = [await exchangeKeys(count), ofRank(1)];
    if (rank !== 0) return 0;
    const time = await medianOf(1, async () => {
      for (const key of keys) await pmix.get(peer, key);
    });
    return time / count;
  },
  async getMany(count) {
    const peer = ofRank(1);
    const requests = (await exchangeKeys(count)).map((key) => [peer, key]);
    if (rank !== 0) return 0;
    return (await medianOf(1, () => pmix.getMany(requests))) / count;
  },
  async fence(count) {
    // The ranks have started at different times.
    await pmix.fence();
    const time = await medianOf(1, async () => {
      for (let index = 0; index < count; index++) await pmix.fence();
    });
    return time / count;
  },
  /** The longest that a timer is late while gets and fences follow each other. */
  async stall(count) {
    const [keys, peer] = [await exchangeKeys(count), pmix.peers[0]];
    const stalls = monitorEventLoopDelay({ resolution: 1 });
    stalls.enable();
    for (const key of keys) await pmix.get(peer, key);
    await works.fence(count);
    // The monitor learns of the last stall only on the next turn of the event loop.
    await sleep(2);
    return stalls.max / 1000;
  },
  allgather(rounds) {
    const bytes = new Uint8Array(1024);
    return medianOf(rounds, () => pmix.allgather('round', bytes));
  },
  async large(mebibytes) {
    const bytes = randomBytes(mebibytes << 20);
    await pmix.fence();
    return medianOf(1, async () => {
      if (rank === 1) pmix.put('large', bytes);
      if (rank === 1) await pmix.commit();
      await pmix.fence();
      if (rank === 0) await pmix.get(ofRank(1), 'large');
    });
  },
  bootstrap(rounds) {
    const lead = {
      PMIX_GROUP_BOOTSTRAP: 2,
      PMIX_GROUP_ADD_MEMBERS: [ofRank(rank + 1)],
      PMIX_GROUP_ASSIGN_CONTEXT_ID: true,
    };
    return constructs(rounds, (id) =>
      rank % 2 === 0 ? pmix.groupConstruct(id, [pmix.self], lead) : pmix.groupConstruct(id, null),
    );
  },
  collective: (rounds) =>
    constructs(rounds, (id) => pmix.groupConstruct(id, [pmix.job], { PMIX_GROUP_ASSIGN_CONTEXT_ID: true })),
  /** The time for each of 150 bootstraps, of which `count` are made at once. */
  async atOnce(count) {
    const lead = { PMIX_GROUP_BOOTSTRAP: 2, PMIX_GROUP_ADD_MEMBERS: [ofRank(rank + 1)] };
    const construct = async (id) => {
      const own = { PMIX_GROUP_LOCAL_CID: rank };
      const group = await (rank % 2 === 0
        ? pmix.groupConstruct(id, [pmix.self], { ...own, ...lead })
        : pmix.groupConstruct(id, null, own));
      await group.localCid(ofRank(rank ^ 2));
      return group;
    };
    const all = () => Promise.all(Array.from({ length: count }, (_, index) => construct(`group${index}`)));
    const after = (groups) => Promise.all(groups.map((group) => group.destruct()));
    return (await medianOf(150 / count, all, { before: () => pmix.fence(), after })) / count;
  },
  /** The time of the last 20 of `count` groups with a local CID, one after another. */
  async cycles(count) {
    const cycle = async (cid) => {
      const group = await pmix.groupConstruct('cycle', [pmix.job], { PMIX_GROUP_LOCAL_CID: cid });
      await group.localCid(pmix.peers[0]);
      await group.destruct();
    };
    for (let cid = 0; cid < 40; cid++) await cycle(cid);
    const before = serverKibibytes();
    for (let cid = 60; cid < count; cid++) await cycle(cid);
    const time = await medianOf(20, cycle);
    growth = (serverKibibytes() - before) / (count - 40);
    return time;
  },
  /** Reads 64 KiB from each other rank. */
  async readAll() {
    pmix.put('bytes', randomBytes(65_536));
    await pmix.commit();
    await pmix.fence(null, { PMIX_COLLECT_DATA: true });
    return medianOf(1, () => pmix.getMany(pmix.peers.map((peer) => [peer, 'bytes'])));
  },
  /** The processor time that rank 0 uses for each second in a fence. */
  async wait(seconds) {
    await sleep(500);
    const before = process.cpuUsage();
    if (rank !== 0) await sleep(seconds * 1000);
    await pmix.fence();
    const { user, system } = process.cpuUsage(before);
    return (user + system) / seconds;
  },
};

const time = await works[process.argv[2]](Number(process.argv[3]));
await pmix.fence();
const server = serverKibibytes() / 1024;
const figures = {
  time,
  memory: process.resourceUsage().maxRSS / 1024,
  server,
  growth,
};
if (rank === 0) console.log(JSON.stringify(figures));
await pmix.fence();
await pmix.finalize();
