// Builds the addons that `npm pack` ships, into prebuilds/, with a compiler that targets an old glibc.
import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkout, fail, gypVariables, run, tool } from './commands.js';
import { findHeaders } from './pmix-headers.js';
import { findUcxHeaders } from './ucx-headers.js';
import { isInstalled, oldestGlibc, prefixOf } from './stacks/stacks.js';

const { folder: headers, problem } = findHeaders();
if (problem) fail(`${problem} Run: node scripts/setup.js libpmix`);

// prebuildify empties build/, so it works on a copy.
const copy = join(checkout, 'build/prebuild');
for (const folder of [copy, join(checkout, 'prebuilds')]) rmSync(folder, { recursive: true, force: true });
for (const path of [
  'package.json',
  'binding.gyp',
  'native',
  'scripts/pmix-headers.js',
  'scripts/ucx-headers.js',
]) {
  cpSync(join(checkout, path), join(copy, path), { recursive: true });
}
// Apart from their library, so that no path of this machine is linked in, and from the system's own C headers.
for (const file of readdirSync(headers).filter((name) => /^pmix.*\.h$/.test(name))) {
  cpSync(join(headers, file), join(copy, 'pmix/include', file), { dereference: true });
}
const ucxHeaders = findUcxHeaders();
if (!ucxHeaders) console.error('This package will have no addon for UCX. Run: node scripts/setup.js ucx');
for (const part of ucxHeaders ? ['ucp', 'ucs', 'uct'] : []) {
  cpSync(join(ucxHeaders, part), join(copy, 'ucx/include', part), { recursive: true, dereference: true });
}

/** It is not installed from here, because some package managers pack a dependency that comes from git. */
function oldCompiler() {
  if (!isInstalled('toolchain')) {
    console.error(
      `This addon will need a newer glibc than ${oldestGlibc}. Run: node scripts/setup.js toolchain`,
    );
    return 'g++';
  }
  const bin = join(prefixOf('toolchain'), 'bin');
  return join(
    bin,
    readdirSync(bin).find((name) => name.endsWith('-conda-linux-gnu-g++')),
  );
}

const compiler = oldCompiler();
// conda's compiler links its own folder into everything, unless it is given back its built-in specs.
writeFileSync(join(copy, 'specs'), execFileSync(compiler, ['-dumpspecs']));

const env = {
  ...process.env,
  ...gypVariables,
  CXX: compiler,
  PMIX_PREFIX: join(copy, 'pmix'),
  UCX_PREFIX: join(copy, 'ucx'),
  JOBS: process.env.JOBS ?? 'max',
  // An old system's libstdc++ is older than the compiler's, so the addon carries a private copy.
  LDFLAGS: '-specs=../specs -static-libstdc++ -Wl,--exclude-libs,ALL -Wl,--gc-sections',
  npm_config_loglevel: 'error',
};
// Standard output belongs to `npm pack`, which prints the tarball's name there.
const stdio = ['ignore', process.stderr, process.stderr];
const options = ['--napi', `--target=${process.versions.node}`, '--strip', '--tag-libc'];
run([tool('prebuildify'), ...options, '--cwd', copy, '--out', checkout], { env, stdio });
if (ucxHeaders) {
  const target = join(checkout, `prebuilds/linux-${process.arch}/ucx.so`);
  run(['strip', '--strip-all', '-o', target, join(copy, 'build/Release/ucx.so')], { stdio });
}
