// Finds the headers of PMIx. As a program, for binding.gyp and CMakeLists.txt, it prints their folder, or with
// --ldflags what to link with. It ships in the package, so it imports none of the other scripts.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';

/** Ways to get the headers, apt's first. */
export const headerCommands = [
  'sudo apt-get install libpmix-dev',
  'sudo dnf install pmix-devel',
  'conda install -c conda-forge libpmix-devel',
  'spack install pmix && spack load pmix',
];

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
  return { folder, major: part('MAJOR'), minor: part('MINOR') };
}

/** The `folder` that holds pmix.h and its `major` version, or else the `problem`. */
export function findHeaders() {
  const found = candidates().map(versionIn).filter(Boolean);
  const usable = found.find(({ major, minor }) => major > 4 || (major === 4 && minor >= 2));
  if (usable) return usable;
  const [old] = found;
  const prefix = process.env.PMIX_PREFIX;
  if (old) return { problem: `The headers in ${old.folder} are those of PMIx ${old.major}.${old.minor}.` };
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
  const { folder, problem } = findHeaders();
  if (problem) {
    console.error(`pmix: ${problem}
The build needs the headers of OpenPMIx 4.2 or later. Install them with one of:
${headerCommands.map((command) => `  ${command}`).join('\n')}
or set PMIX_PREFIX to the folder that holds include/pmix.h.`);
    process.exit(1);
  }
  console.log(process.argv[2] === '--ldflags' ? searchPathFor(folder) : folder);
}
