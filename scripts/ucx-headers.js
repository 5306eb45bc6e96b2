// Finds the headers of UCX 1.12 or later, which only the optional addon needs. As a program, for binding.gyp and
// CMakeLists.txt, it prints their folder or nothing. It ships in the package, so it imports none of the other scripts.
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';

function isRecent(folder) {
  const file = join(folder, 'ucp/api/ucp_version.h');
  return existsSync(file) && Number(/UCP_API_MINOR\s+(\d+)/.exec(readFileSync(file, 'utf8'))?.[1]) >= 12;
}

export function findUcxHeaders() {
  const { UCX_PREFIX, CMAKE_PREFIX_PATH, CONDA_PREFIX } = process.env;
  const usual = [...(CMAKE_PREFIX_PATH?.split(':') ?? []), CONDA_PREFIX, '/usr/local', '/usr'];
  return (UCX_PREFIX ? [UCX_PREFIX] : usual)
    .filter(Boolean)
    .map((prefix) => join(prefix, 'include'))
    .find(isRecent);
}

if (process.argv[1] && realpathSync(process.argv[1]) === import.meta.filename)
  console.log(findUcxHeaders() ?? '');
