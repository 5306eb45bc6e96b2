// The software that the tests run against: what each stack is made of, and whether it is installed.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** Outside the checkout, so that clones share it, and outside TMPDIR, which PMIx tools search. */
export const stacksFolder = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'pmix-stacks');

export const prefixOf = (name) => join(stacksFolder, name);

/** Each stack is `apt` packages of this system, a `conda` prefix, or `debian` packages in a root of their own. */
export const stacks = {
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
      'iproute2',
    ],
  },
  slurm: {
    gives: 'Slurm with its PMIx plugin',
    apt: ['slurm-wlm', 'slurm-wlm-plugins', 'munge', 'iproute2'],
  },
  cmake: { gives: 'CMake, for the sanitizer build', apt: ['cmake'] },
  pmix5: { gives: 'PMIx 5, PRRTE 3 and Open MPI 5', conda: 'openmpi=5.0.11' },
  pmix6: { gives: 'PMIx 6', conda: 'libpmix=6.1.0' },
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
      'iproute2',
    ],
  },
  mpich5: { gives: 'MPICH 5', conda: 'mpich=5.0.2' },
  mvapich: { gives: 'MVAPICH 4', conda: 'mvapich=4.1' },
  node26: { gives: 'the newest long-term release of Node', conda: 'nodejs=26' },
};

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
  const { apt, conda, debian } = stacks[name];
  if (conda) return hasCondaPackage(prefixOf(name), conda);
  return missingPackages(apt ?? debian, apt ? '/' : prefixOf(name)).length === 0;
}
