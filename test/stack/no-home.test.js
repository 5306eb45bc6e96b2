// A uid with no passwd entry and no HOME, as in many containers.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { succeeds } from '../../scripts/commands.js';
import { launchers } from '../support/launch.js';
import { mpiProgram, program, upstreamProgram } from '../support/programs.js';
import { client } from '../support/run.js';
import { checkout, pmixCommand, stack } from '../support/stack.js';

const asStranger = ['unshare', '--user', '--map-user=54321', '--map-group=54321'];

function execute(command, env) {
  return spawnSync(asStranger[0], [...asStranger.slice(1), ...command], {
    cwd: checkout,
    env: { ...process.env, HOME: undefined, XDG_CACHE_HOME: undefined, ...env },
    encoding: 'utf8',
    timeout: 50_000,
    killSignal: 'SIGKILL',
  });
}

function outputOf(command, env) {
  const { status, signal, stdout, stderr } = execute(command, env);
  assert.equal(status ?? signal, 0, stdout + stderr);
  return stdout.trim();
}

const node = (text) => [process.execPath, '--input-type=module', '--eval', text];
const pmixRun = (...words) => [...pmixCommand, 'run', ...words];
const singleton = `const { Client } = await import('pmix');
  await (await Client.init({}, { singleton: true })).finalize();`;

if (succeeds([...asStranger, 'true'])) {
  describe('a uid with no passwd entry and no HOME', () => {
    if (stack.pmix < 7) {
      it('crashes libpmix itself', () => {
        assert.equal(execute([upstreamProgram('no-home')]).signal, 'SIGSEGV');
      });
    }

    it('is a client, with a HOME that no user can make', () => {
      assert.equal(outputOf(node(`${singleton} console.log(process.env.HOME)`)), '/nonexistent');
    });

    it('is a client in a worker', () => {
      const script = `const { Worker } = await import('node:worker_threads');
        new Worker(${JSON.stringify(`(async () => { ${singleton} console.log('done'); })()`)}, { eval: true });`;
      assert.equal(outputOf(node(script)), 'done');
    });

    it('is a server', () => {
      const script = `import { Server } from 'pmix'; await (await Server.start({})).finalize(); console.log('done');`;
      assert.equal(outputOf(node(script)), 'done');
    });

    it('is a tool of a LocalHost, whose C rank has had HOME removed', () => {
      const script = `import { Tool } from 'pmix';
        import { LocalHost } from 'pmix/host';
        const host = await LocalHost.start();
        const tool = await Tool.attach({ pid: host.pid });
        const job = await host.launch([{ command: '${program('smoke')}', env: { HOME: undefined } }]);
        console.log((await job.wait()).status);
        await tool.detach();
        await host.stop();`;
      assert.equal(outputOf(node(script)), '0');
    });

    it('runs Node and C ranks under pmix run', () => {
      const rank = client((pmix) => pmix.fence().then(() => pmix.finalize()));
      assert.match(outputOf(pmixRun(program('smoke'), ':', 'env', '-u', 'HOME', ...rank)), /^0 of 2 on /);
    });

    if (stack.openmpi) {
      it(`runs ${stack.openmpi} ranks`, () => {
        assert.equal(outputOf(pmixRun('-n', '2', mpiProgram('smoke'))), '2 ranks\n2 ranks');
      });
    }

    for (const launcher of launchers) {
      it(`uses the harness (${launcher})`, () => {
        const script = `import { Harness } from 'pmix/testing';
          const harness = await Harness.start({ launcher: '${launcher}' });
          const job = await harness.launch({ command: '${program('smoke')}', count: 2 });
          await job.results().finally(() => harness.stop());
          console.log('done');`;
        assert.equal(outputOf(node(script)), 'done');
      });
    }

    it('gets the same report on launchers from doctor', () => {
      const [without, withOne] = [{}, { HOME: process.env.TMPDIR }].map(
        (env) => JSON.parse(outputOf([...pmixCommand, 'doctor', '--json'], env)).launchers,
      );
      assert.deepEqual(without, withOne);
    });

    it('runs the installer', () => {
      assert.equal(outputOf([process.execPath, 'scripts/setup.js', 'libpmix']), 'Installed: libpmix.');
    });

    it('keeps a HOME that it is given', () => {
      assert.equal(outputOf(pmixRun('printenv', 'HOME'), { HOME: checkout }), checkout);
    });
  });
}
