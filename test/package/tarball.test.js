// The tarball of `npm pack`, installed as a new user would.
import assert from 'node:assert/strict';
import { cpSync, existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gypVariables, tool } from '../../scripts/commands.js';
import { obstacleTo } from '../../scripts/stacks/enter.js';
import { environments } from '../../scripts/stacks/environments.js';
import { isInstalled, oldestGlibc } from '../../scripts/stacks/stacks.js';
import { checkout, stack } from '../support/stack.js';
import { execute, succeed } from './commands.js';
import { inAnEditor } from './editor.js';
import {
  checkMainJob,
  copyOfSources,
  forbid,
  inEnvironment,
  loadedIn,
  newFolder,
  newProject,
  npmInstall,
  packageManagers,
  transportIn,
} from './projects.js';
import { underEveryRunner } from './runners.js';

const prebuild = `prebuilds/linux-${process.arch}/pmix.glibc.node`;
const addons = [prebuild, ...(isInstalled('ucx') ? [join(prebuild, '../ucx.so')] : [])];
const compilers = ['cc', 'c++', 'gcc', 'g++', 'make', 'cmake', 'python', 'python3'];
const entryPoints = Object.keys(JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8')).exports)
  .filter((path) => path !== './package.json')
  .map((path) => join('pmix', path));

describe('the tarball', function () {
  this.timeout(570_000);
  const noHeaders = newFolder('empty');
  let tarball, files, project;

  /** A project that has the tarball, installed where nothing can be compiled. */
  function installWithoutTools(...options) {
    const cwd = newProject();
    const { PATH, called } = forbid([...compilers, ...packageManagers]);
    succeed([...npmInstall, ...options, tarball], { cwd, env: { PATH, PMIX_PREFIX: noHeaders } });
    assert.deepEqual(called(), []);
    return cwd;
  }

  before(() => {
    const sources = copyOfSources();
    symlinkSync(join(checkout, 'node_modules'), join(sources, 'node_modules'));
    tarball = join(
      sources,
      succeed(['npm', 'pack', '--loglevel=error'], { cwd: sources }).trim().split('\n').at(-1),
    );
    files = succeed(['tar', '--list', '--file', tarball]).match(/(?<=^package\/).*/gm);
    project = installWithoutTools('--ignore-scripts');
  });

  it('holds the code, the manual, the prebuilt addons and what a build needs, and no more', () => {
    const expected =
      /^(dist\/.*\.(c?js|d\.c?ts)|native\/.*\.(cc|h)|docs\/.*\.md|(README|CHANGELOG)\.md|LICENSE.*)$/;
    assert.deepEqual(files.filter((file) => !expected.test(file)).sort(), [
      'CMakeLists.txt',
      'binding.gyp',
      'dist/cli/package.json',
      'package.json',
      prebuild,
      ...addons.slice(1),
      'scripts/pmix-headers.js',
      'scripts/ucx-headers.js',
    ]);
  });

  for (const file of addons) {
    const addon = () => join(project, 'node_modules/pmix', file);

    it(`has a ${basename(file)} that is tied to no libpmix, UCX, libstdc++ or path of the machine that built it`, () => {
      assert.doesNotMatch(
        succeed(['readelf', '--dynamic', addon()]),
        /libpmix|libuc|libstdc\+\+|RPATH|RUNPATH/,
      );
      assert.equal(readFileSync(addon()).includes(process.env.TMPDIR), false);
    });

    if (isInstalled('toolchain')) {
      it(`needs no glibc newer than ${oldestGlibc} for it`, () => {
        const symbols = succeed(['readelf', '--version-info', addon()]);
        const minors = symbols.match(/(?<=GLIBC_2\.)\d+/g).map(Number);
        assert.ok(Math.max(...minors) <= Number(oldestGlibc.split('.')[1]), symbols);
      });
    }
  }

  if (isInstalled('ucx')) {
    it('runs a communicator on the UCX of this system', () => assert.equal(transportIn(project), 'ucx'));
  }

  for (const name of ['system', 'pmix5', 'pmix6', 'pmix7', 'node26'].filter((name) => !obstacleTo(name))) {
    it(`runs the main job on the prebuilt addon in ${name}`, () => {
      const { addon, major, node } = loadedIn(project, inEnvironment(name));
      assert.equal(addon, join(project, 'node_modules/pmix', prebuild));
      assert.equal(major, parseInt(environments[name].pmix ?? stack.pmix));
      assert.equal(node, name === 'node26' ? 26 : parseInt(process.versions.node));
      checkMainJob(project, inEnvironment(name));
    });
  }

  it('compiles nothing when its install script runs', () => {
    const other = installWithoutTools('--ignore-scripts=false');
    assert.equal(loadedIn(other).addon, join(other, 'node_modules/pmix', prebuild));
  });

  it("builds from source where the addon does not load, says so if PMIx's headers are missing, and does without UCX's", () => {
    const cwd = installWithoutTools('--ignore-scripts');
    writeFileSync(join(cwd, 'node_modules/pmix', prebuild), 'for another system');
    const { PATH, called } = forbid(packageManagers);
    const rebuild = ['npm', 'rebuild', 'pmix', '--ignore-scripts=false'];

    const { status, stderr } = execute(rebuild, { cwd, env: { PATH, PMIX_PREFIX: noHeaders } });
    assert.notEqual(status, 0);
    assert.equal(stderr.match(/apt-get install libpmix-dev/g)?.length, 1, stderr);
    assert.doesNotMatch(stderr, /gyp ERR/);

    succeed(rebuild, {
      cwd,
      env: { PATH, ...gypVariables, UCX_PREFIX: noHeaders, JOBS: 'max', CXXFLAGS: '-O0' },
    });
    assert.equal(loadedIn(cwd).addon, join(cwd, 'node_modules/pmix/build/Release/pmix.node'));
    checkMainJob(cwd);
    assert.equal(transportIn(cwd), 'tcp');
    assert.deepEqual(called(), []);
  });

  it('gives `import` and `require` the same exports, and hides its other files', () => {
    const script = `
      const assert = require('node:assert/strict');
      assert.throws(() => require('pmix/dist/core.cjs'), { code: 'ERR_PACKAGE_PATH_NOT_EXPORTED' });
      (async () => {
        for (const name of ${JSON.stringify(entryPoints)}) {
          const required = { ...require(name) };
          assert.deepEqual({ ...(await import(name)) }, required);
          if (Object.keys(required).length > 0) console.log(name);
        }
      })();`;
    writeFileSync(join(project, 'load.cjs'), script);
    const loaded = succeed([process.execPath, 'load.cjs'], { cwd: project });
    assert.deepEqual(loaded.trim().split('\n'), entryPoints);
  });

  for (const [resolution, module, users] of [
    ['nodenext', 'nodenext', ['use.ts', 'use.cts']],
    ['bundler', 'preserve', ['use.ts']],
  ]) {
    it(`has types under ${resolution} resolution`, () => {
      for (const name of ['@types/node', 'undici-types']) {
        const copy = join(project, 'node_modules', name);
        if (!existsSync(copy)) cpSync(join(checkout, 'node_modules', name), copy, { recursive: true });
      }
      const code = `
        ${entryPoints.map((name, index) => `export * as entry${index} from '${name}';`).join('\n')}
        import type { Client } from 'pmix';
        export const size = (pmix: Client): Promise<number> => pmix.get(pmix.job, 'PMIX_UNIV_SIZE');
        // @ts-expect-error The attribute takes a boolean.
        export const wrong = (pmix: Client) => pmix.fence([pmix.job], { PMIX_COLLECT_DATA: 'yes' });`;
      for (const file of users) writeFileSync(join(project, file), code);
      const options = ['--noEmit', '--strict', '--target', 'es2022', '--types', 'node', '--module', module];
      succeed([tool('tsc'), ...options, '--moduleResolution', resolution, ...users], { cwd: project });
    });
  }

  it('has no types of internals', () => {
    const types = files.filter((file) => /\.d\.c?ts$/.test(file));
    assert.deepEqual(
      types.filter((file) => !/^dist\/((\w+\/)?index|types\/\w+)\.d\./.test(file)),
      [],
    );
    const text = types.map((file) => readFileSync(join(project, 'node_modules/pmix', file), 'utf8')).join('');
    assert.doesNotMatch(text, /\b(WireInfo|Runtime|Deadline|Encoder)\b/);
  });

  inAnEditor(() => project);
  underEveryRunner(() => project);

  it('passes publint', () => {
    succeed([tool('publint'), 'run', tarball, '--strict']);
  });

  it('passes arethetypeswrong', () => {
    succeed([tool('attw'), tarball, '--profile', 'node16', '--no-definitely-typed']);
  });
});
