// Unless a test says otherwise, ranks 0 and 1 are on the first node, and 2 and 3 on the second.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, PmixError, Proc } from 'pmix';
import { onEachLauncher, startHarness } from '../support/launch.js';
import { preload, program } from '../support/programs.js';

onEachLauncher('connect across nodes', ({ run, launch }) => {
  it('leaves the daemons unharmed, however late a member begins', async () => {
    const main = async ({ rank }) => {
      if (rank % 2 === 1) await sleep(1500);
      const pmix = await Client.init();
      const far = new Proc(pmix.job.nspace, rank ^ 2);
      for (let round = 0; round < 200; round++) {
        pmix.put('round', round);
        await pmix.connect([pmix.job]);
        if (round % 50 === 0) assert.equal(await pmix.get(far, 'round'), round);
        await pmix.disconnect([pmix.job]);
      }
      await pmix.finalize();
      return rank;
    };
    assert.deepEqual(await (await launch({ count: 4, main })).results(), [0, 1, 2, 3]);
  });

  it('keeps its place among fences that are not awaited', () =>
    run(4, async (pmix, { rank }) => {
      if (rank % 2 === 1) await sleep(100);
      await Promise.all([pmix.connect([pmix.job]), pmix.fence([pmix.job], { PMIX_COLLECT_DATA: true })]);
      await pmix.disconnect([pmix.job]);
    }));

  it("gives two jobs each other's values and job information", async () => {
    const work = async (pmix, { rank, send, receive }) => {
      pmix.put('greeting', `${pmix.job.nspace} ${rank}`);
      await pmix.commit();
      send();
      const other = new Proc(await receive());
      await pmix.connect([pmix.job, other]);
      assert.equal(await pmix.get(new Proc(other.nspace, rank), 'greeting'), `${other.nspace} ${rank}`);
      assert.equal(await pmix.get(other, 'PMIX_JOB_SIZE'), 2);
      const host = await pmix.get(new Proc(other.nspace, rank), 'PMIX_HOSTNAME');
      assert.equal((await pmix.resolvePeers(host, other.nspace)).length, 2);
      await pmix.disconnect([pmix.job, other]);
      return host;
    };
    const jobs = [await launch({ count: 2, run: work }), await launch({ count: 2, run: work })];
    for (const job of jobs) await job.receive();
    jobs.forEach((job, index) => job.send(jobs[1 - index].nspace));
    assert.deepEqual(await Promise.all(jobs.map((job) => job.results())), [
      ['n2', 'n2'],
      ['n1', 'n1'],
    ]);
  });

  const node = [process.execPath, '--input-type=module', '-e'];
  const imported = `const { Client, library } = await import('${import.meta.resolve('pmix')}');`;
  const afterNode = () => {
    const first = `${imported} const pmix = await Client.init(); setTimeout(() => pmix.finalize(), 1500);`;
    const script = 'LD_PRELOAD=$0 "$1" "$2" "$3" "$4" && shift 4 && exec "$@"';
    return ['sh', '-c', script, preload('slow-close'), ...node, first];
  };
  const underNode = () => [
    ...node,
    `${imported} library();
     (await import('node:child_process')).execFileSync(process.argv[1], process.argv.slice(2));`,
  ];
  for (const [where, count, wrapper = () => [], directives = {}] of [
    ['has a node to itself', 2],
    ['shares a node', 3],
    ['follows one of this package as the same rank', 3, afterNode],
    ['cannot be told from one of this package, within a time limit', 3, underNode, { PMIX_TIMEOUT: 10 }],
  ]) {
    it(`meets a program in C that ${where}`, async () => {
      const env = { PRTE_MCA_prte_launch_agent: `env LD_PRELOAD=${preload('spare-info')} prted` };
      const harness = await startHarness('prrte', { env });
      const work = async (pmix) => {
        await sleep(500);
        await pmix.connect([pmix.job], directives);
        const step = await pmix.get(new Proc(pmix.job.nspace, 3), 'step');
        await pmix.fence();
        return step;
      };
      const [command, ...args] = [...wrapper(), program('peer'), 'spcf'];
      const job = await harness.launch(
        [
          { count, run: work },
          { count: 4 - count, command, args },
        ],
        { scope: { directives } },
      );
      const steps = await job.results().finally(() => harness.stop());
      assert.deepEqual(steps.slice(0, count), Array(count).fill(1));
    });
  }

  it('rejects when a member ends without having begun', async () => {
    const work = (pmix) => assert.rejects(pmix.connect([pmix.job]), PmixError).then(() => 'rejected');
    const apps = [
      { count: 3, run: work },
      { main: () => sleep(500).then(() => process.kill(process.pid, 'SIGKILL')) },
    ];
    const { ranks } = await (await launch(apps, { recoverable: true })).wait();
    assert.deepEqual(
      ranks.map(({ value }) => value),
      ['rejected', 'rejected', 'rejected', undefined],
    );
  });
});
