// The installer on a machine where it can do nothing, and what the test runner counts as a failure.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { which } from '../../scripts/commands.js';
import { stacks } from '../../scripts/stacks/stacks.js';
import { checkout } from '../support/stack.js';
import { execute } from './commands.js';
import { newFolder } from './projects.js';

const script = (name, args, env) =>
  execute([process.execPath, `scripts/${name}.js`, ...args], { cwd: checkout, env });

describe('the installer, without apt or micromamba', () => {
  const empty = newFolder('empty');
  const bare = { PATH: empty, XDG_CACHE_HOME: empty, PMIX_PREFIX: empty };

  it('prints the commands for each missing stack', () => {
    const { status, stderr } = script('setup', ['libpmix', 'pmix6'], bare);
    assert.equal(status, 1);
    assert.match(
      stderr,
      /apt-get install .*libpmix-dev .*\n.*dnf install .*\n.*micromamba create .*\n.*spack install/,
    );
    assert.match(stderr, /micromamba create .*pmix-stacks\/pmix6 .*--channel conda-forge libpmix=6/);
    assert.match(stderr, /Still missing: libpmix, pmix6\.\n$/);
  });

  it('uses what is there', () => {
    const { status, stdout } = script('setup', ['libpmix', 'compiler']);
    assert.deepEqual({ status, stdout }, { status: 0, stdout: 'Installed: libpmix, compiler.\n' });
  });
});

if (which('apt-cache')) {
  describe("npm start, where apt's libpmix is too old", () => {
    it('installs nothing, and advises a stack that is tested', () => {
      // The real apt, with a database that holds only Ubuntu 22.04's record of the package.
      const root = newFolder('apt');
      mkdirSync(join(root, 'etc/apt'), { recursive: true });
      const record =
        'Package: libpmix-dev\nStatus: install ok installed\nArchitecture: all\nVersion: 4.1.2-2ubuntu1\n';
      writeFileSync(join(root, 'status'), record);
      writeFileSync(join(root, 'apt.conf'), `Dir "${root}/";\nDir::State::status "${root}/status";\n`);
      const env = { APT_CONFIG: join(root, 'apt.conf'), PMIX_PREFIX: root };
      const { status, stdout, stderr } = script('ready', [], env);
      assert.deepEqual([status, stdout], [1, '']);
      assert.match(stderr, /libpmix 4\.2 or later.* apt's libpmix-dev is PMIx 4\.1\./);
      assert.ok(
        stderr.includes(`micromamba create -n pmix -c conda-forge ${stacks.pmix502.conda} && `),
        stderr,
      );
      assert.doesNotMatch(stderr, /apt-get|dnf/);
    });
  });
}

describe('the test runner', () => {
  function runTest(body, environments, env) {
    const file = join(newFolder('test'), 'one.test.cjs');
    writeFileSync(file, body);
    const { status, stdout } = script('test', [...environments.map((name) => `--stack=${name}`), file], {
      CI: undefined,
      ...env,
    });
    return { status, stdout, summary: stdout.trim().split('\n').at(-1) };
  }

  it('skips a missing stack, except in CI', () => {
    const XDG_CACHE_HOME = newFolder('empty');
    const skipping = runTest(`it('passes', () => {})`, ['system', 'pmix6'], { XDG_CACHE_HOME });
    assert.deepEqual([skipping.status, skipping.summary], [0, '1 passed, 0 failed']);
    assert.match(skipping.stdout, /SKIPPED every test in pmix6: .*setup.js pmix6/);
    const failing = runTest(`it('passes', () => {})`, ['system', 'pmix6'], { XDG_CACHE_HOME, CI: 'true' });
    assert.equal(failing.status, 1);
    assert.match(failing.stdout, /FAILED +every test in pmix6/);
  });

  for (const [what, body, report] of [
    ['a failing test', `throw new Error('as planned')`, /as planned/],
    ['an early exit', 'process.reallyExit(0)', /reported no failing test/],
    [
      'a process left running',
      `require('child_process').spawn('sleep', ['60'], { detached: true })`,
      /Left running/,
    ],
  ]) {
    it(`fails on ${what}`, () => {
      const { status, stdout, summary } = runTest(`it('runs', () => { ${body} })`, ['system']);
      assert.equal(status, 1);
      assert.match(stdout, report);
      assert.match(summary, /^\d passed, 1 failed$/);
    });
  }
});
