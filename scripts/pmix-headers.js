// Finds the headers of PMIx. As a program, for binding.gyp and CMakeLists.txt, it prints their folder, or with
// --ldflags what to link with. It ships in the package, so it imports none of the other scripts.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';

const systemCommands = [
  'sudo apt-get install libpmix-dev    # Debian 12, Ubuntu 24.04 or later',
  'sudo dnf install pmix-devel         # RHEL 10 or later',
];

/** conda-forge's libpmix package has no headers. This build of Open MPI has them, with libpmix 5.0.2. */
const portableCommands = [
  'micromamba create -n pmix -c conda-forge openmpi=5.0.3 && micromamba activate pmix',
  'spack install pmix && spack load pmix',
];

/** Ways to get the headers. Where the system's are too old, installing those again is not one. */
export const headerCommands = (tooOld) =>
  tooOld ? portableCommands : [...systemCommands, ...portableCommands];

export const isSupported = ({ major, minor }) => major > 4 || (major === 4 && minor >= 2);

const machine = { x64: 'x86_64', arm64: 'aarch64', ppc64: 'powerpc64le' }[process.arch];

export const debianPrefix = `/usr/lib/${machine}-linux-gnu/pmix2`;

/** What the user has loaded comes before what the system has. */
function candidates() {
  const { PMIX_PREFIX, CMAKE_PREFIX_PATH, CONDA_PREFIX } = process.env;
  const under = (...prefixes) => prefixes.filter(Boolean).map((prefix) => join(prefix, 'include'));
  if (PMIX_PREFIX) return under(PMIX_PREFIX);
  const { stdout } = spawnSync('pkg-config', ['--variable=includedir', 'pmix'], { encoding: 'utf8' });
  return [
    ...under(...(CMAKE_PREFIX_PATH?.split(':') ?? []), CONDA_PREFIX),
    ...(stdout?.trim() ? [stdout.trim()] : []),
    ...under('/usr/local', '/usr', debianPrefix),
  ];
}

function versionIn(folder) {
  const file = join(folder, 'pmix_version.h');
  if (!existsSync(file) || !existsSync(join(folder, 'pmix.h'))) return undefined;
  const text = readFileSync(file, 'utf8');
  const part = (name) => Number(new RegExp(`PMIX_VERSION_${name}\\s+(\\d+)`).exec(text)?.[1]);
  const [major, minor, patch] = ['MAJOR', 'MINOR', 'RELEASE'].map(part);
  return { folder, major, minor, version: `${major}.${minor}.${patch}` };
}

/** The `folder` that holds pmix.h and its `major` version, or else the `problem` and whether it is `tooOld`. */
export function findHeaders() {
  const found = candidates().map(versionIn).filter(Boolean);
  const usable = found.find(isSupported);
  if (usable) return usable;
  const [old] = found;
  const prefix = process.env.PMIX_PREFIX;
  if (old) {
    const where = prefix ? `${old.folder}, from PMIX_PREFIX,` : old.folder;
    return { problem: `The headers in ${where} are those of PMIx ${old.major}.${old.minor}.`, tooOld: true };
  }
  return {
    problem: prefix ? `PMIX_PREFIX is ${prefix}, which has no include/pmix.h.` : 'pmix.h was not found.',
  };
}

/** The linker flag that lets the addon find a site's libpmix, of which the system's loader knows nothing. */
function searchPathFor(headers) {
  if (/^\/usr\/(include|lib)\b/.test(headers)) return '';
  const folder = ['lib', 'lib64']
    .map((name) => join(headers, '..', name))
    .find((path) => existsSync(join(path, 'libpmix.so.2')));
  // The "new" tag comes after LD_LIBRARY_PATH, so a module loaded later still wins.
  return folder ? `-Wl,--enable-new-dtags,-rpath,${folder}` : '';
}

if (process.argv[1] && realpathSync(process.argv[1]) === import.meta.filename) {
  const { folder, problem, tooOld } = findHeaders();
  if (problem) {
    console.error(`pmix: ${problem}
The build needs the headers of OpenPMIx 4.2 or later. Install them with one of:
${headerCommands(tooOld)
  .map((command) => `  ${command}`)
  .join('\n')}
or set PMIX_PREFIX to the folder that holds include/pmix.h.`);
    process.exit(1);
  }
  console.log(process.argv[2] === '--ldflags' ? searchPathFor(folder) : folder);
}
