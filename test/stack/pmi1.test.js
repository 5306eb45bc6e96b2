// PMI-1 programs under `pmix run`, and through the bridge under PRRTE or, without it, `pmix run --pmi pmix`.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import {
  assertFails,
  assertPrints,
  bridge,
  layoutLines,
  mpichs,
  nameLines,
  run,
  script,
  spawningMpichs,
  spawnLines,
  start,
  tour,
  tourLines,
} from '../support/pmi1.js';
import { mpiProgram } from '../support/programs.js';
import { stateOf, until } from '../support/run.js';
import { oversubscribe, pmixCommand, stack } from '../support/stack.js';

const pmixRun = [...pmixCommand, 'run'];
const pmixLauncher = stack.prrte ? [stack.prrte.prterun, ...oversubscribe] : [...pmixRun, '--pmi', 'pmix'];

/** PRRTE places spawned jobs by its default policy, whose name changed in version 5. */
const roomy = {
  env: {
    [stack.prrte?.major >= 5 ? 'PRTE_MCA_mapby' : 'PRTE_MCA_rmaps_default_mapping_policy']: ':oversubscribe',
  },
};

function defineCommonTests(launcher, prefix, mpis) {
  const job = (count, ...words) => [...launcher, '-n', String(count), ...prefix, ...words];

  for (const name of mpis) {
    it(`gives ${name} its size, reduction, node and application`, () => {
      const layout = mpiProgram('layout', name);
      return assertPrints(
        [...job(2, layout), ':', '-n', '1', ...prefix, layout],
        layoutLines([0, 0, 0], [0, 0, 1]),
      );
    });

    it(`ends with the code of ${name}'s MPI_Abort`, () =>
      assertFails(job(2, mpiProgram('layout', name), '1', '42'), 42, /rank 1 .*aborted with code 42/));

    const spawns = spawningMpichs.includes(name);
    it(`lets ${name} publish names${spawns ? ' and spawn' : ''}`, () =>
      assertPrints(
        job(2, mpiProgram('dynamic', name), spawns ? 'all' : 'names'),
        spawns ? spawnLines : nameLines,
        roomy,
      ));
  }

  it('serves Pmi1Client', () => assertPrints(job(2, ...tour), tourLines([0, 0]), roomy));

  it('carries values intact between ranks, from lines that come in pieces', () => {
    const values = ['a b  c=d key=e ', 'v'.repeat(1024)];
    const commands = `
      init; values=("$@")
      printf 'cmd=put key=k%s val' $PMI_RANK >&$PMI_FD; sleep 0.1; ask "ue=\${values[PMI_RANK]}"
      ask cmd=barrier_in; ask "cmd=get key=k$((1 - PMI_RANK))"; echo "$reply"; ask cmd=finalize`;
    return assertPrints(
      job(2, ...script(commands, ...values)),
      values.map((value) => `cmd=get_result rc=0 value=${value}`),
    );
  });

  const endings = [
    [
      'an abort with a sentence',
      'init; say "cmd=abort exitcode=9 message=the ice melted"',
      9,
      /rank 1 .*code 9: "the ice melted"/,
    ],
    ['a malformed line', 'init; ask "what now"', 1, /rank 1 .*broke the PMI-1 protocol.*"what now"/],
    ['an endless line', 'init; tr "\\0" x </dev/zero >&$PMI_FD', 1, /rank 1 .*more than 4096 bytes: "xxx/],
    [
      'PMI-2',
      'ask "cmd=init pmi_version=2 pmi_subversion=0"; printf "14    cmd=fullinit;" >&$PMI_FD; sleep 100',
      1,
      /rank 1 .*only PMI-1\.1/,
    ],
    ['an exit without finalize', 'init', 1, /rank 1 .*without finalizing/],
    ['a rank that never initialises', 'true', 1, /rank 1 .*without initialising/],
  ];
  for (const [title, commands, status, message] of endings) {
    it(`ends the job after ${title}`, () =>
      assertFails(
        job(2, ...script(`if [ $PMI_RANK = 1 ]; then ${commands}; else init; exec sleep 100; fi`)),
        status,
        message,
      ));
  }

  it('ends the job when a barrier waits for a rank that has finalized', () => {
    const commands = 'init; [ $PMI_RANK = 1 ] || ask cmd=barrier_in; ask cmd=finalize';
    return assertFails(job(2, ...script(commands)), 1, /rank 1 .*has ended, but rank 0 waits for it/);
  });

  it("sets the variables, lets the user's win, and traces on request", async () => {
    const commands =
      'init; ask cmd=finalize; echo $PMI_RANK/$PMI_SIZE $PMI_VERSION.$PMI_SUBVERSION $MV2_USE_MPIRUN_MAPPING $MPIR_CVAR_PMI_VERSION';
    const env = { MPIR_CVAR_PMI_VERSION: 'x', NODE_PMIX_PMI1_TRACE: '1', PMI_RANK: '7' };
    const { status, lines, stderr } = await run(job(2, ...script(commands)), { env });
    assert.deepEqual([status, lines], [0, ['0/2 1.1 0 x', '1/2 1.1 0 x']], stderr);
    assert.match(stderr, /rank 1 -> "cmd=finalize"[^]*rank 1 <- "cmd=finalize_ack rc=0"/);
  });
}

/** The host's PMI-1 does not depend on libpmix, so one stack runs all of its tests. */
const everyMpi = stack.name === 'system';

describe('PMI-1 under pmix run', () => {
  if (everyMpi) defineCommonTests(pmixRun, [], mpichs);

  for (const name of [stack.openmpi, ...mpichs.slice(-1)].filter((name) => name && !stack.sanitized)) {
    it(`starts ${name} with no flag`, () =>
      assertPrints([...pmixRun, '-n', '2', mpiProgram('layout', name)], layoutLines([0, 0])));
  }

  it('gives PMIx clients the same mapping and the same names', () => {
    const code = `
      import { Client } from 'pmix';
      import { Pmi1Client } from 'pmix/pmi1';
      const [pmix, pmi] = [await Client.init(), await Pmi1Client.init()];
      if (pmi.rank === 0) await Promise.all([pmi.publish('old', 'one'), pmix.publish({ new: 'x' })]);
      await pmi.barrier();
      const mappings = [await pmix.get(pmix.job, 'PMIX_ANL_MAP'), await pmi.get('PMI_process_mapping')];
      console.log(...mappings, (await pmix.lookup('old')).value, await pmi.lookup('new'));
      await pmix.fence();
      await Promise.all([pmi.finalize(), pmix.finalize()]);`;
    const line = '(vector,(0,1,2)) (vector,(0,1,2)) one x';
    return assertPrints(
      [...pmixRun, '-n', '2', process.execPath, '--input-type=module', '-e', code],
      [line, line],
    );
  });

  if (everyMpi) {
    it('offers only the protocol that --pmi names', async () => {
      const show = ['sh', '-c', 'echo ${PMIX_RANK:-no} ${PMI_RANK:-no}'];
      const offers = { auto: '0 0', pmix: '0 no', pmi1: 'no 0' };
      for (const [pmi, line] of Object.entries(offers))
        await assertPrints([...pmixRun, '--pmi', pmi, ...show], [line]);
      await assertFails(
        [...pmixRun, '--pmi', 'pmi2', ...show],
        2,
        /takes 'auto', 'pmix' or 'pmi1'; got 'pmi2'/,
      );
    });

    it('spawns with wdir and path, and says why a spawn failed', async () => {
      const code = `
        import { Pmi1Client } from 'pmix/pmi1';
        const pmi = await Pmi1Client.init();
        await pmi.spawn([{ command: 'pwd', args: ['-P'], info: { wdir: '/usr', path: 'bin' } }]);
        for (const app of [{ command: 'no-such' }, { command: 'true', info: { host: 'elsewhere' } }]) {
          await pmi.spawn([app]).catch((error) => console.log(error.operation, 'refused'));
        }
        await pmi.finalize();`;
      const { status, lines, stderr } = await run([
        ...pmixRun,
        process.execPath,
        '--input-type=module',
        '-e',
        code,
      ]);
      assert.deepEqual([status, lines], [0, ['/usr', 'spawn refused', 'spawn refused']], stderr);
      assert.match(stderr, /rank 0 could not spawn: .*no program 'no-such'/);
    });
  }
});

describe(`pmix pmi1 under ${stack.prrte ? 'PRRTE' : 'pmix run'}`, () => {
  const alone = (...words) => [...pmixLauncher, '-n', '1', ...bridge, ...words];

  if (stack.prrte) defineCommonTests(pmixLauncher, bridge, spawningMpichs.slice(0, 1));
  else
    it('serves Pmi1Client', () =>
      assertPrints([...pmixLauncher, '-n', '2', ...bridge, ...tour], tourLines([0, 0])));

  it('ends with the status of a rank that fails while another is about to connect', async () => {
    const failed = '"$TMPDIR/failed-$PMIX_NAMESPACE"';
    const late = `until [ $PMIX_RANK = 1 ] || [ -e ${failed} ]; do sleep 0.01; done; exec "$@"`;
    const program = script(`init; [ $PMI_RANK = 0 ] && exec sleep 100; : >${failed}; exit 5`);
    const { status, stderr } = await run([
      ...pmixLauncher,
      '-n',
      '2',
      'sh',
      '-c',
      late,
      'sh',
      ...bridge,
      ...program,
    ]);
    assert.equal(status, 5, stderr);
  });

  it('passes arguments, streams and the exit status through', async () => {
    const commands = 'read -r line; printf "%s\\n" "$line" "$@"; echo complaint >&2; sleep 0.2; exit 7';
    const { status, lines, stderr } = await run(alone(...script(commands, '--trace', '$a b')), {
      input: 'input\n',
    });
    assert.deepEqual([status, lines], [7, ['$a b', '--trace', 'input']], stderr);
    assert.match(stderr, /^complaint$/m);
  });

  it('passes each signal on once, whether it is for the bridge or for its group', async () => {
    const code = `
      const seen = [];
      const steps = [[process.ppid, 'SIGUSR1'], [0, 'SIGUSR2'], [0, 'SIGUSR1'], [process.ppid, 'SIGHUP']];
      const next = () => setTimeout(() => (steps.length ? process.kill(...steps.shift()) : finish()), 300);
      const finish = () => (console.log(seen.join()), process.kill(process.ppid, 'SIGTERM'));
      for (const signal of ['SIGUSR1', 'SIGUSR2', 'SIGHUP']) process.on(signal, () => (seen.push(signal), next()));
      setInterval(() => {}, 1000);
      next();`;
    const { status, lines, stderr } = await run(alone(process.execPath, '-e', code));
    assert.deepEqual([status, lines], [143, ['SIGUSR1,SIGUSR2,SIGUSR1,SIGHUP']], stderr);
  });

  it('is not ended by a signal once its program has succeeded', () => {
    // Rank 1's bridge waits for rank 0, which signals it.
    const commands = `
      init; ask "cmd=put key=bridge$PMI_RANK value=$PPID $$"; ask cmd=barrier_in; ask 'cmd=get key=bridge1'
      read -r bridge program <<<"\${reply#*value=}"; ask cmd=finalize; [ $PMI_RANK = 0 ] || exit 0
      while [ -e /proc/$program ]; do sleep 0.05; done
      sleep 0.3; kill -USR2 $bridge && echo signalled; sleep 0.3`;
    return assertPrints([...pmixLauncher, '-n', '2', ...bridge, ...script(commands)], ['signalled']);
  });

  if (stack.prrte) {
    it('ends its program when the launcher is killed', async () => {
      const { child, ended } = start(alone(...script('init; echo $$; exec sleep 100')));
      const pid = Number(await once(child.stdout, 'data'));
      assert.ok(stateOf(pid), 'The program runs');
      child.kill('SIGKILL');
      assert.equal((await ended).status, 'SIGKILL');
      await until(() => !stateOf(pid), 'the program had ended');
    });

    if (stack.openmpi) {
      it('lets a PMIx program through', () =>
        assertPrints([...pmixLauncher, '-n', '2', ...bridge, mpiProgram('layout')], layoutLines([0, 0])));
    }
  }

  if (everyMpi) {
    it('says why a program did not start or finish', async () => {
      await assertFails(alone('no-such'), 127, /rank 0: 'no-such' cannot be run: .*ENOENT/);
      await assertFails(alone('/'), 126, /rank 0: '\/' cannot be run: .*EACCES/);
      await assertFails(alone('sh', '-c', 'kill -KILL $$'), 137, /rank 0: "sh" was killed by SIGKILL/);
    });

    it('explains its use', async () => {
      await assertFails(bridge, 2, /Name the program to run/);
      await assertFails([...bridge, '--fast', 'true'], 2, /Unknown option '--fast'/);
      await assertFails([...bridge, 'true'], 1, /No PMIx launcher started this process/);
      assert.match((await run([...bridge, '--help'])).stdout.toString(), /^Usage: pmix pmi1/);
    });

    it("ends with the launcher's signal", async () => {
      const { child, ended } = start(alone(...script('init; echo ready; exec sleep 100')));
      await once(child.stdout, 'readable');
      child.kill('SIGINT');
      assert.ok([130, 'SIGINT'].includes((await ended).status));
    });
  }
});
