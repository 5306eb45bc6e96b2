// The name under which a tool attaches. Without one, a tool that is run inside a job takes the rank's own.
import { execFile } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import type { Deadline } from '../base/deadline.js';
import type { ProcLike } from '../base/proc.js';
import { library } from '../binding/loader.js';
import { launcherHas, serverHas } from '../quirks/index.js';
import type { Peer } from '../quirks/table.js';
import { toolPrefix } from '../role/inspect.js';
import { waitFor } from '../runtime/waits.js';

/** A tool in the daemons' namespace is no job, so prterun does not wait for it even if it misses its departure. */
export function toolName(server: Peer): ProcLike {
  if (!launcherHas('missesDepartures', server)) {
    return { nspace: `${toolPrefix}${process.pid}-${randomInt(2 ** 32).toString(36)}`, rank: 0 };
  }
  // A later daemon reports the rank to the first, which would grow its table of daemons to that size.
  return { nspace: server.nspace, rank: server.rank === 0 ? 2 ** 30 + process.pid : 0 };
}

const introduction = `
  const { Tool } = await import(process.argv[1]);
  await (await Tool.init({ PMIX_SERVER_URI: process.argv[2] })).finalize();`;

/**
 * Some servers let a tool into a namespace only if it has a tool already, or if the tool has its name from the
 * environment, as a launcher's own do. libpmix reads that only in an init that connects, so another process goes
 * first. Resolves to whether the way is clear.
 */
export async function introduce(
  name: ProcLike,
  server: Peer & { uri: string },
  deadline: Deadline,
): Promise<boolean> {
  if (name.nspace !== server.nspace || !serverHas('keepsToolsFromNamespaces', server)) return true;
  const inherited = Object.entries(process.env).filter(
    ([key]) => !/^(PMIX_(?!MCA_)|NODE_OPTIONS$)/.test(key),
  );
  const env = {
    ...Object.fromEntries(inherited),
    NODE_PMIX_LIBRARY: library().path,
    PMIX_NAMESPACE: name.nspace,
    PMIX_RANK: String(name.rank && name.rank + 2 ** 29),
  };
  const entryPoint = pathToFileURL(join(import.meta.dirname, '../index.js')).href;
  const args = ['--input-type=module', '--eval', introduction, entryPoint, server.uri];
  const running = promisify(execFile)(process.execPath, args, { env });
  try {
    return await waitFor(
      running.then(
        () => true,
        () => false,
      ),
      deadline,
    );
  } finally {
    running.child.kill('SIGKILL');
  }
}
