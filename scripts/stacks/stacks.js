// The software that the tests run against: what each stack is made of, and whether it is installed.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { checkout, which } from '../commands.js';
import { findHeaders, headerCommands, isSupported } from '../pmix-headers.js';
import { findUcxHeaders } from '../ucx-headers.js';

function cacheFolder() {
  try {
    return process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
  } catch {
    return join(checkout, 'build'); // This uid has no passwd entry and no HOME.
  }
}

/** Outside the checkout, so that clones share it, and outside TMPDIR, which PMIx tools search. */
export const stacksFolder = join(cacheFolder(), 'pmix-stacks');

export const prefixOf = (name) => join(stacksFolder, name);

/** What the prebuilt addon is linked against. */
export const oldestGlibc = '2.17';

const condaPlatform = `linux-${{ x64: '64', arm64: 'aarch64', ppc64: 'ppc64le' }[process.arch]}`;

const programs = (...names) => names.every((name) => which(name));

/** Ubuntu 22.04 has 4.1.2. */
function oldLibpmixInApt() {
  const { stdout } = spawnSync('apt-cache', ['policy', 'libpmix-dev'], {
    encoding: 'utf8',
    env: { ...process.env, LC_ALL: 'C' },
  });
  const [, major, minor] = /Candidate: (?:\d+:)?(\d+)\.(\d+)/.exec(stdout ?? '') ?? [];
  if (!major || isSupported({ major: Number(major), minor: Number(minor) })) return undefined;
  return `apt's libpmix-dev is PMIx ${major}.${minor}.`;
}

function libpmixAdvice() {
  const { problem, tooOld } = findHeaders();
  const inApt = oldLibpmixInApt();
  return { reasons: [problem, inApt].filter(Boolean), commands: headerCommands(tooOld || inApt) };
}

/**
 * Each stack is `apt` packages of this system, a `conda` prefix, or `debian` packages in a root of their own.
 * `isPresent` recognises one that came another way, and `elsewhere` has the commands for systems without apt.
 * `aptIsTooOld` says that apt's would not do, and `advice` gives the `reasons` and `commands` in place of the usual.
 */
export const stacks = {
  compiler: {
    gives: 'a C++ compiler and what node-gyp runs',
    apt: ['g++', 'make', 'python3'],
    isPresent: () => programs('c++', 'make', 'python3'),
    elsewhere: [
      'sudo dnf install gcc-c++ make python3',
      'conda install -c conda-forge cxx-compiler make python',
    ],
  },
  libpmix: {
    gives: 'libpmix 4.2 or later and its headers',
    apt: ['libpmix-dev'],
    isPresent: () => findHeaders().folder !== undefined,
    aptIsTooOld: () => oldLibpmixInApt() !== undefined,
    advice: libpmixAdvice,
  },
  system: {
    gives: 'the PMIx, Open MPI, MPICH and Python binding of this system',
    apt: [
      'libpmix-dev',
      'libpmix-bin',
      'python3-pmix',
      'openmpi-bin',
      'libopenmpi-dev',
      'mpich',
      'libmpich-dev',
      'elfutils',
      'gdb',
      'iproute2',
    ],
  },
  ucx: {
    gives: 'UCX 1.12 or later and its headers',
    apt: ['libucx-dev'],
    isPresent: () => findUcxHeaders() !== undefined,
    elsewhere: ['sudo dnf install ucx-devel', 'conda install -c conda-forge ucx'],
  },
  slurm: {
    gives: 'Slurm with its PMIx plugin',
    apt: ['slurm-wlm', 'slurm-wlm-plugins', 'munge', 'iproute2'],
  },
  cmake: {
    gives: 'CMake',
    apt: ['cmake', 'pkg-config'],
    isPresent: () => programs('cmake', 'pkg-config'),
    elsewhere: ['sudo dnf install cmake pkgconf-pkg-config', 'conda install -c conda-forge cmake pkg-config'],
  },
  linters: {
    gives: 'clang-format and ShellCheck',
    apt: ['clang-format', 'shellcheck'],
    isPresent: () => programs('clang-format', 'shellcheck'),
    elsewhere: [
      'sudo dnf install clang-tools-extra ShellCheck',
      'conda install -c conda-forge clang-format shellcheck',
    ],
  },
  pmix5: { gives: 'PMIx 5, PRRTE 3 and Open MPI 5', conda: ['openmpi=5.0.11'] },
  pmix6: { gives: 'PMIx 6', conda: ['libpmix=6.1.0'] },
  pmix428: { gives: 'PMIx 4.2.8 and PRRTE 3.0.3, as Open MPI 5.0.2 bundles them', conda: ['openmpi=5.0.2'] },
  pmix502: { gives: 'PMIx 5.0.2 and PRRTE 3.0.5, as Open MPI 5.0.3 bundles them', conda: ['openmpi=5.0.3'] },
  pmix600: { gives: 'PMIx 6.0.0', conda: ['libpmix=6.0.0'] },
  pmix7: {
    gives: 'PMIx 7, PRRTE 5, Open MPI 6 and the Python binding, from Debian testing',
    suite: 'forky',
    debian: [
      'libprrte-bin',
      'libpmix-dev',
      'libpmix-bin',
      'python3-pmix',
      'openmpi-bin',
      'libopenmpi-dev',
      'gcc',
      'libc6-dev',
      'elfutils',
      'iproute2',
    ],
  },
  mpich5: { gives: 'MPICH 5', conda: ['mpich=5.0.2'] },
  mvapich: { gives: 'MVAPICH 4', conda: ['mvapich=4.1'] },
  mpi4py: { gives: 'mpi4py on Open MPI 5, for the benchmark', conda: ['openmpi=5.0.11', 'mpi4py=4.1.2'] },
  node26: { gives: 'the newest long-term release of Node', conda: ['nodejs=26'] },
  toolchain: {
    gives: `a compiler for glibc ${oldestGlibc}, for the prebuilt addon`,
    conda: [`gxx_impl_${condaPlatform}=14`, `sysroot_${condaPlatform}=${oldestGlibc}`],
  },
};

/** What the checks need, and of that the tests. */
export const checkStacks = Object.keys(stacks).filter((name) => name !== 'mpi4py');
export const testStacks = checkStacks.filter((name) => name !== 'linters');

/** Those of `packages` that are not installed under `root`. Without dpkg, that is all of them. */
export function missingPackages(packages, root = '/') {
  const { stdout } = spawnSync(
    'dpkg-query',
    [
      `--admindir=${join(root, 'var/lib/dpkg')}`,
      '--show',
      '--showformat=${Package} ${db:Status-Status}\n',
      ...packages,
    ],
    { encoding: 'utf8' },
  );
  const lines = stdout?.split('\n') ?? [];
  return packages.filter((name) => !lines.includes(`${name} installed`));
}

function hasCondaPackage(prefix, spec) {
  const records = join(prefix, 'conda-meta');
  return existsSync(records) && readdirSync(records).some((file) => file.startsWith(spec.replace('=', '-')));
}

export function isInstalled(name) {
  const { apt, conda, debian, isPresent } = stacks[name];
  if (isPresent) return isPresent();
  if (conda) return conda.every((spec) => hasCondaPackage(prefixOf(name), spec));
  return missingPackages(apt ?? debian, apt ? '/' : prefixOf(name)).length === 0;
}
