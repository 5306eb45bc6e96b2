// Which libpmix a host runs for programs of Open MPI 5, on a system that has another.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdtempSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { library } from 'pmix';
import { isInstalled, prefixOf } from '../../scripts/stacks/stacks.js';
import { mpiProgram, program } from '../support/programs.js';
import { client, linesOf, run } from '../support/run.js';
import { checkout, pmixCommand, stack } from '../support/stack.js';

const libpmixOf = (name) => realpathSync(join(prefixOf(name), 'lib/libpmix.so.2'));
const newFolder = () => mkdtempSync(join(tmpdir(), 'library-'));

function execute([command, ...args], env) {
  return spawnSync(command, args, {
    cwd: checkout,
    env: { ...process.env, ...env },
    encoding: 'utf8',
    timeout: 50_000,
    killSignal: 'SIGKILL',
  });
}

function doctor(words, env) {
  const { status, stdout } = execute([...pmixCommand, 'doctor', '--json', '--', ...words], env);
  const report = JSON.parse(stdout);
  assert.equal(status, Number(report.problems.length > 0));
  return { ...report, choice: [report.library.source, realpathSync(report.library.path)] };
}

function scriptOf(text) {
  const script = join(newFolder(), 'start.sh');
  writeFileSync(script, `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  return script;
}

describe('pmix doctor PROGRAM', () => {
  it('does not run the program', () => {
    const mark = join(newFolder(), 'ran');
    const { choice, problems, notes } = doctor([scriptOf(`touch ${mark}`)]);
    assert.deepEqual(
      [choice, problems, existsSync(mark)],
      [['system', realpathSync(library().path)], [], false],
    );
    assert.match(notes.join('\n'), /start\.sh shows no libpmix/);
  });

  it('reports a program that does not exist', () => {
    assert.match(doctor(['./absent']).problems.join(), /There is no program '\.\/absent'/);
  });

  it('says that it has checked none when none is named', () => {
    assert.match(doctor([]).notes.join('\n'), /No program was checked/);
  });

  it('takes no server as well', () => {
    const { status, stderr } = execute([...pmixCommand, 'doctor', '--pid', '1', 'true']);
    assert.deepEqual([status, /either a server or a program/.test(stderr)], [2, true]);
  });
});

if (stack.mpis.openmpi5 && stack.pmix !== 5) {
  describe("a program of Open MPI 5, whose libpmix is not the system's", () => {
    const env = { OMPI_MCA_btl: 'self,sm' };
    const withOpenMpi = { ...env, PATH: `${prefixOf('pmix5')}/bin:${process.env.PATH}` };
    const session = () => mpiProgram('session', 'openmpi5');
    const smoke = () => mpiProgram('smoke', 'openmpi5');
    const [linked, system] = [libpmixOf('pmix5'), realpathSync(library().path)];
    const advice = new RegExp(`uses libpmix 5\\.0\\.8 and the host .* NODE_PMIX_LIBRARY=${linked},`, 'g');

    async function assertCommunicates(words, variables = env) {
      const { status, stdout, stderr } = await run(['-n', 2, ...words, 'mpi://WORLD'], { env: variables });
      assert.deepEqual(
        [status, stderr, linesOf(stdout)],
        [0, '', [0, 1].map((rank) => `mpi://WORLD ${rank} of 2, sum 1, listed 1`)],
      );
    }

    it('makes a communicator from a set under pmix run', () => assertCommunicates([session()]));

    it('does so behind wrappers', () => assertCommunicates(['env', 'A=1', 'nice', '-n', '1', session()]));

    it('does so behind a script when that Open MPI is on PATH', () =>
      assertCommunicates([scriptOf(`${session()} "$@"`)], withOpenMpi));

    it('gives its libpmix to the applications before it that link none', async () => {
      const node = client((pmix, { library }) => {
        console.log(library().path);
        return pmix.finalize();
      });
      const { stdout } = await run(['--recoverable', ...node, ':', '--cwd', dirname(session()), './session']);
      assert.equal(stdout, `${linked}\n`);
    });

    it('is seen behind a plain shell command and under any name', () => {
      const odd = join(newFolder(), '$(exit); a b');
      symlinkSync(session(), odd);
      for (const words of [[odd], ['sh', '-c', `A=1 exec ${session()} "$1" >out`]]) {
        const { choice, problems } = doctor(words);
        assert.deepEqual([choice, problems], [['program', linked], []]);
      }
    });

    it('is not looked into where it is only data', () => {
      for (const words of [
        ['cat', session()],
        ['env', 'cat', session()],
        ['sh', '-c', `for file in ${session()}; do cat $file; done`],
      ])
        assert.deepEqual(doctor(words).choice, ['system', system]);
    });

    it("is looked into with the rank's own LD_LIBRARY_PATH and working directory", async () => {
      const words = ['--cwd', prefixOf('pmix5'), '-x', 'LD_LIBRARY_PATH=lib', program('smoke')];
      const maps = ['sh', '-c', 'grep -o "/.*/libpmix.so.*" /proc/$PPID/maps | sort -u'];
      const { stdout } = await run(['--pmi', 'pmi1', ...words, ':', ...maps]);
      assert.match(stdout, /OpenPMIx 5\.0\.8/);
      assert.ok(linesOf(stdout).includes(linked), stdout);
    });

    it('is reported by doctor when it cannot find a library', () => {
      // This one finds its libraries relative to itself.
      const moved = join(newFolder(), 'ompi_info');
      copyFileSync(join(prefixOf('pmix5'), 'bin/ompi_info'), moved);
      assert.match(doctor([moved]).problems.join(), /cannot start without .*libopen-pal\.so\.80/);
    });

    it('comes after NODE_PMIX_LIBRARY, which doctor and the host then warn of', async () => {
      const forced = { ...env, NODE_PMIX_LIBRARY: system };
      const { choice, problems } = doctor([session()], forced);
      assert.deepEqual([choice, problems.join().match(advice)?.length], [['NODE_PMIX_LIBRARY', system], 1]);
      const { status, stdout, stderr } = await run(['-n', 2, smoke()], { env: forced });
      assert.deepEqual([status, stdout, stderr.match(advice)?.length], [0, '2 ranks\n2 ranks\n', 1]);
    });

    it('is warned of where an application before it links another', async () => {
      const { stderr } = await run(['--timeout', 20, program('smoke'), ':', session(), 'mpi://SELF'], {
        env,
      });
      assert.equal(stderr.match(advice)?.length, 1, stderr);
    });

    const underHarness = (variables) => {
      const script = `import { Harness } from 'pmix/testing';
        const harness = await Harness.start({ launcher: 'local' });
        const job = await harness.launch({ command: process.argv[1], args: ['mpi://WORLD'], count: 2 });
        await job.results().finally(() => harness.stop());`;
      return execute([process.execPath, '--input-type=module', '--eval', script, session()], variables);
    };

    it("is warned of under the harness's LocalHost, with a fix that works", () => {
      const { stderr } = underHarness(env);
      assert.equal(stderr.match(advice)?.length, 1, stderr);
      for (const variables of [{ ...env, NODE_PMIX_LIBRARY: linked }, withOpenMpi]) {
        const { status, stderr } = underHarness(variables);
        assert.deepEqual([status, stderr], [0, '']);
      }
    });

    it('has doctor name the libpmix of the Open MPI on PATH', () => {
      const { choice, problems, launchers } = doctor([], withOpenMpi);
      assert.deepEqual([choice, problems, launchers[0].library], [['open-mpi', linked], [], linked]);
    });

    if (isInstalled('pmix6')) {
      it("comes before conda's libpmix, which doctor reports as a problem for scripts", () => {
        const withConda = { ...withOpenMpi, CONDA_PREFIX: prefixOf('pmix6') };
        assert.deepEqual(doctor([session()], withConda).choice, ['program', linked]);
        const { choice, problems } = doctor([], withConda);
        assert.deepEqual([choice, problems.join().match(advice)?.length], [['conda', libpmixOf('pmix6')], 1]);
      });
    }

    if (stack.mpis.openmpi4) {
      it('is not confused with one of Open MPI 4, which has no groups to warn of', async () => {
        const { status, stderr } = await run(['-n', 2, mpiProgram('smoke', 'openmpi4')], {
          env: { NODE_PMIX_LIBRARY: linked },
        });
        assert.deepEqual([status, stderr], [0, '']);
      });
    }
  });
}
