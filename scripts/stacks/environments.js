// The places where tests run. Each names the stacks that it `needs`, the test `suites` that run in it, the
// `variables` that it sets and the `scripts` that enter it, and says what a test will find there.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { checkout } from '../commands.js';
import { prefixOf } from './stacks.js';

/** Node reads these at each start, which can take longer than the rest of it. Only npm needs them. */
const offline = { NODE_EXTRA_CA_CERTS: undefined };

/** Some files of test/stack, for environments that would otherwise repeat all of `system`. */
const stackFiles = (...names) => names.map((name) => `stack/${name}.test.js`);

/** The main job, exchange, events, groups, sets, tools and who may connect: enough to trust a release. */
const conformance = stackFiles(
  'coupled',
  'exchange',
  'on-the-spot',
  'events',
  'groups',
  'bootstrap',
  'defined-sets',
  'tool-harmless',
  'admission',
  'releases',
);

const system = {
  needs: [],
  suites: ['unit', 'stack', 'package'],
  openmpi: 'openmpi4',
  variables: () => ({ OMPI_MCA_btl: 'self,vader' }),
};

const pmix5 = {
  needs: ['pmix5'],
  suites: ['stack'],
  conda: prefixOf('pmix5'),
  pmix: '5.0.8',
  prrte: '3.0.14',
  openmpi: 'openmpi5',
  // The last is for test/upstream/missed-exit.c's fault.
  variables: () => ({ ...offline, OMPI_MCA_btl: 'self,sm', PRTE_MCA_odls_base_max_threads: '0' }),
};

const pmix6 = {
  needs: ['pmix6'],
  suites: ['stack'],
  conda: prefixOf('pmix6'),
  pmix: '6.1.0',
  variables: () => offline,
};

/** An earlier release, on which only the conformance run is repeated. */
const pointRelease = (name, base, pmix, prrte) => ({
  ...base,
  needs: [name],
  suites: conformance,
  conda: prefixOf(name),
  pmix,
  prrte,
  openmpi: undefined,
});

const pmix7 = {
  needs: ['pmix7'],
  suites: ['stack'],
  ownRoot: true,
  scripts: [['debian-root.sh', prefixOf('pmix7')]],
  pmix: '7.0.0',
  prrte: '5.0.0',
  openmpi: 'openmpi6',
  variables: () => ({ ...offline, OMPI_MCA_btl: 'self,sm' }),
};

/** The script that runs a command on a node of a cluster, in place of ssh. */
export const remoteShell = join(import.meta.dirname, 'on-node.sh');

const nodes = ['n1', 'n2'];

const clusterOf = (base) => ({
  ...base,
  suites: ['cluster'],
  scripts: [...(base.scripts ?? []), ['cluster.sh', nodes.join(' ')]],
  nodes,
  variables: () => ({
    ...base.variables(),
    PRTE_MCA_plm_ssh_agent: remoteShell,
    OMPI_MCA_btl: 'self,sm,tcp',
    // Left to itself, Open MPI 6 picks only the loopback interface here.
    OMPI_MCA_btl_tcp_if_include: 'eth0',
  }),
});

const sanitize = {
  ...system,
  needs: ['cmake'],
  // Those that hand the addon the most kinds of data, or end it in the most ways.
  suites: stackFiles(
    'values',
    'values-refused',
    'packing',
    'hardware',
    'client-calls',
    'events',
    'coupled',
    'on-the-spot',
    'lifetime',
    'server-calls',
    'server-upcalls',
    'server-groups',
    'server-lifetime',
    'links',
  ),
  sanitized: true,
  variables: (scratch) => {
    const reports = `log_path=${join(scratch, 'sanitizer')}:log_exe_name=1`;
    return {
      ...system.variables(),
      ...offline,
      NODE_PMIX_ADDON: join(checkout, 'build/sanitize/Release/pmix.node'),
      // Node is not built with the sanitizer, whose allocator has to come before the C library's.
      LD_PRELOAD: execFileSync('c++', ['-print-file-name=libasan.so'], { encoding: 'utf8' }).trim(),
      // Node and libpmix both keep memory until exit. The soak script measures growth instead.
      ASAN_OPTIONS: `${reports}:detect_leaks=0:allocator_may_return_null=1`,
      UBSAN_OPTIONS: `${reports}:print_stacktrace=1`,
    };
  },
};

const node26 = {
  ...system,
  needs: ['node26'],
  // Those that lean most on Node itself: its addon interface, workers, child processes and exit.
  suites: [
    'unit/run-command.test.js',
    'unit/pmi1-client.test.js',
    ...stackFiles(
      'environment',
      'coupled',
      'values',
      'lifetime',
      'run',
      'testing',
      'server-lifetime',
      'links',
    ),
  ],
  node: join(prefixOf('node26'), 'bin'),
};

/** A site's own installation, as scripts/conformance.js has found it. */
const siteOf = ({ library, pmix, prrte, bin }) => ({
  needs: [],
  suites: conformance,
  library,
  bin,
  pmix,
  prrte,
  variables: () => ({ ...offline, NODE_PMIX_LIBRARY: library, PRTE_MCA_odls_base_max_threads: '0' }),
});

const { NODE_PMIX_TEST_SITE: site } = process.env;

export const environments = {
  system,
  pmix5,
  pmix6,
  pmix7,
  pmix428: pointRelease('pmix428', pmix5, '4.2.8', '3.0.3'),
  pmix502: pointRelease('pmix502', pmix5, '5.0.2', '3.0.5'),
  pmix600: pointRelease('pmix600', pmix6, '6.0.0'),
  cluster5: clusterOf(pmix5),
  cluster7: clusterOf(pmix7),
  slurm: {
    ...system,
    needs: ['slurm', 'pmix5', 'pmix428', 'pmix502'],
    suites: ['slurm'],
    scripts: [['slurm.sh']],
    slurm: true,
  },
  sanitize,
  node26,
  mpi4py: { ...pmix5, needs: ['mpi4py'], suites: [], conda: prefixOf('mpi4py') },
  ...(site && { site: siteOf(JSON.parse(site)) }),
};
