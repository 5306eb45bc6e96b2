// Building from source: from a git URL, and against a site's own installation of PMIx.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gypVariables } from '../../scripts/commands.js';
import { isInstalled, prefixOf } from '../../scripts/stacks/stacks.js';
import { checkout, newestHeaders, pmixHeaders } from '../support/stack.js';
import { execute, succeed } from './commands.js';
import {
  checkMainJob,
  copyOfSources,
  forbid,
  loadedIn,
  newFolder,
  newProject,
  npmInstall,
  packageManagers,
} from './projects.js';

/** A prefix such as a module or Spack provides. Where it can, it differs from the system's in both parts. */
function newSite() {
  const site = newFolder('site');
  const libraries = isInstalled('pmix6') ? join(prefixOf('pmix6'), 'lib') : join(pmixHeaders(), '../lib');
  symlinkSync(newestHeaders ?? pmixHeaders(), join(site, 'include'));
  symlinkSync(libraries, join(site, 'lib'));
  mkdirSync(join(site, 'pkgconfig'));
  const description = `includedir=${site}/include\nName: pmix\nDescription: PMIx\nVersion: 6\n`;
  writeFileSync(join(site, 'pkgconfig/pmix.pc'), description);
  return site;
}

const site = newSite();
const unset = { PMIX_PREFIX: undefined, CMAKE_PREFIX_PATH: undefined, CONDA_PREFIX: undefined };
const throughPkgConfig = { ...unset, PKG_CONFIG_PATH: join(site, 'pkgconfig') };

describe('an install from a git URL', function () {
  this.timeout(570_000);
  const project = newProject();
  const { PATH, called } = forbid(packageManagers);

  before(() => {
    const cwd = copyOfSources();
    const git = ['git', '-c', 'user.name=test', '-c', 'user.email=', '-c', 'commit.gpgsign=false'];
    for (const step of [['init'], ['add', '.'], ['commit', '--message=Test']])
      succeed([...git, ...step], { cwd });
    // npm compiles it twice, in its own clone and in the project, so optimising is left out.
    const env = { ...gypVariables, ...throughPkgConfig, PATH, JOBS: 'max', CXXFLAGS: '-O0' };
    succeed([...npmInstall, '--ignore-scripts=false', `git+file://${cwd}`], { cwd: project, env });
  });

  it('builds the addon, which runs the main job', () => {
    assert.equal(loadedIn(project).addon, join(project, 'node_modules/pmix/build/Release/pmix.node'));
    checkMainJob(project);
  });

  it('calls no package manager of the system', () => assert.deepEqual(called(), []));

  if (isInstalled('cmake')) {
    it('loads the libpmix of the prefix that pkg-config named', () => {
      assert.equal(realpathSync(loadedIn(project).path), realpathSync(join(site, 'lib/libpmix.so.2')));
    });
  }
});

describe('the search for headers', () => {
  const finder = [process.execPath, join(checkout, 'scripts/pmix-headers.js')];

  for (const variable of Object.keys(unset)) {
    it(`prefers ${variable} to the system`, () => {
      assert.equal(succeed(finder, { env: { ...unset, [variable]: site } }), `${site}/include\n`);
    });
  }

  it('refuses headers older than 4.2', () => {
    const old = newFolder('old');
    mkdirSync(join(old, 'include'));
    writeFileSync(join(old, 'include/pmix.h'), '');
    const version = '#define PMIX_VERSION_MAJOR 4L\n#define PMIX_VERSION_MINOR 1L\n';
    writeFileSync(join(old, 'include/pmix_version.h'), version);
    const { status, stderr } = execute(finder, { env: { PMIX_PREFIX: old } });
    assert.equal(status, 1);
    assert.match(stderr, /are those of PMIx 4\.1\.\n.*4\.2 or later[^]*micromamba create .* openmpi=5/);
    assert.doesNotMatch(stderr, /apt-get|dnf/);
  });

  if (isInstalled('cmake')) {
    it('takes a prefix from CMake', () => {
      const build = newFolder('cmake');
      succeed(['cmake', '-S', checkout, '-B', build, '-G', 'Unix Makefiles', `-DPMIX_PREFIX=${site}`]);
      const generated = (file) => readFileSync(join(build, 'CMakeFiles/pmix.dir', file), 'utf8');
      assert.ok(generated('flags.make').includes(`-isystem ${site}/include`));
      assert.ok(generated('link.txt').includes(`-rpath,${site}/lib`));
    });
  }
});
