// Prints the folder that holds pmix.h, for binding.gyp and CMakeLists.txt. The build needs the headers only.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

const hasHeaders = (folder) => existsSync(join(folder, 'pmix.h'));

function fail(problem) {
  console.error(`pmix: ${problem}
The build needs the headers of OpenPMIx 4.2 or later. Install them with one of:
  sudo apt-get install libpmix-dev
  sudo dnf install pmix-devel
  spack install pmix && spack load pmix
or set PMIX_PREFIX to the folder that holds include/pmix.h.`);
  process.exit(1);
}

function candidates() {
  const flags = spawnSync('pkg-config', ['--variable=includedir', 'pmix'], { encoding: 'utf8' });
  const multiarch = `${{ x64: 'x86_64', arm64: 'aarch64', ppc64: 'powerpc64le' }[process.arch]}-linux-gnu`;
  const prefixes = [
    ...(process.env.CMAKE_PREFIX_PATH?.split(':') ?? []),
    process.env.CONDA_PREFIX,
    '/usr/local',
    '/usr',
    `/usr/lib/${multiarch}/pmix2`,
  ];
  return [flags.stdout?.trim(), ...prefixes.map((prefix) => prefix && join(prefix, 'include'))];
}

const prefix = process.argv[2] || process.env.PMIX_PREFIX;
const folder = (prefix ? [join(prefix, 'include')] : candidates()).filter(Boolean).find(hasHeaders);
if (!folder) fail(prefix ? `PMIX_PREFIX is ${prefix}, which has no include/pmix.h.` : 'pmix.h was not found.');
console.log(folder);
