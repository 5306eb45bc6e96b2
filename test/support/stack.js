// What the environment that this test runs in has. scripts/stacks/environments.js defines the environments.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { checkout } from '../../scripts/commands.js';
import { debianPrefix, findHeaders } from '../../scripts/pmix-headers.js';
import { environments } from '../../scripts/stacks/environments.js';
import { prefixOf } from '../../scripts/stacks/stacks.js';

export { checkout };

const name = process.env.NODE_PMIX_TEST_STACK ?? 'system';
const environment = environments[name];
const bin = environment.bin ?? join(environment.conda ?? '/usr', 'bin');

const ifPresent = (...paths) => paths.find(existsSync);

/** Debian adds the package's name to programs whose own is taken. */
const installed = (program, suffix) => ifPresent(join(bin, `${program}.${suffix}`), join(bin, program));

const debianMpi = (family, major, suffix) => ({
  family,
  major,
  mpiexec: `/usr/bin/mpiexec.${suffix}`,
  mpicc: `/usr/bin/mpicc.${suffix}`,
});

const condaMpi = (family, major, stack) => ({
  family,
  major,
  mpiexec: join(prefixOf(stack), 'bin/mpiexec'),
  prefix: prefixOf(stack),
});

const mpis = {
  ...(environment.ownRoot
    ? { openmpi6: debianMpi('openmpi', 6, 'openmpi') }
    : { openmpi4: debianMpi('openmpi', 4, 'openmpi'), mpich4: debianMpi('mpich', 4, 'mpich') }),
  openmpi5: condaMpi('openmpi', 5, 'pmix5'),
  mpich5: condaMpi('mpich', 5, 'mpich5'),
  mvapich: condaMpi('mpich', 4, 'mvapich'),
};

let headers;
const ownHeaders = () => (headers ??= findHeaders());

/** The folder that holds pmix.h. conda's stacks have none, so there it is the system's. */
export const pmixHeaders = () => ownHeaders().folder;

/** The folder of the newest stack's headers, as seen from outside its root; undefined without that stack. */
export const newestHeaders = ifPresent(join(prefixOf('pmix7'), debianPrefix, 'include'));

const release = () => environment.pmix ?? ownHeaders().version;

export const stack = {
  /** The name of the environment. */
  name,
  /** The major version of libpmix. */
  get pmix() {
    return parseInt(release());
  },
  /** Whether libpmix is this release or a later one, as in `since('5.0.2')`. */
  since: (other) => release().localeCompare(other, 'en', { numeric: true }) >= 0,
  /** The folder of libpmix. */
  get lib() {
    if (environment.library) return dirname(environment.library);
    return join(environment.conda ?? dirname(pmixHeaders()), 'lib');
  },
  /** The conda prefix that libpmix comes from; undefined when the system loader finds it. */
  conda: environment.conda,
  /** PRRTE's version and the paths of its programs; undefined without PRRTE. */
  prrte: environment.prrte && {
    major: parseInt(environment.prrte),
    version: environment.prrte,
    ...Object.fromEntries(
      ['prte', 'prun', 'prterun', 'pterm'].map((tool) => [tool, installed(tool, 'prrte')]),
    ),
  },
  /** The MPI libraries that can run here, by name, each with `family`, `major` and `mpiexec`. */
  mpis: Object.fromEntries(Object.entries(mpis).filter(([, { mpiexec }]) => existsSync(mpiexec))),
  /** The name in `mpis` of the Open MPI that uses this libpmix, if there is one. */
  openmpi: existsSync(mpis[environment.openmpi]?.mpiexec) ? environment.openmpi : undefined,
  /** A Python that can import the official binding to this libpmix, if there is one. */
  python:
    !environment.conda && !environment.library && existsSync('/usr/share/doc/python3-pmix')
      ? '/usr/bin/python3'
      : undefined,
  /** PMIx's own tools, where this libpmix has them. */
  pps: installed('pps', 'pmix'),
  pquery: installed('pquery', 'pmix'),
  pevent: installed('pevent', 'pmix'),
  /** The cluster's nodes, which PRRTE reaches with `--host`. The test itself runs on "head". */
  nodes: environment.nodes ?? [],
  /** Whether `srun` reaches a private Slurm. */
  slurm: environment.slurm ?? false,
  /** Whether the addon is the sanitizer build, which is slower and reserves terabytes of address space. */
  sanitized: environment.sanitized ?? false,
};

/** The command `pmix`, as a program and its first argument. */
export const pmixCommand = [process.execPath, join(checkout, 'dist/cli/main.js')];

/** What `prterun` and `prun` need to start more ranks than one node has cores. */
export const oversubscribe = ['--map-by', ':oversubscribe', '--bind-to', 'none'];
