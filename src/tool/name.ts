// The name under which a tool attaches. Without one, a tool that is run inside a job takes the rank's own.
import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Deadline } from '../base/deadline.js';
import { delays } from '../base/delays.js';
import type { ProcLike } from '../base/proc.js';
import { Child } from '../binding/child.js';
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

const visit = `
  const { Tool } = await import(process.argv[1]);
  await (await Tool.init({ PMIX_SERVER_URI: process.argv[2] })).finalize();`;

/** How Node runs a tool that attaches under a name from its environment, and finalizes. */
function visitAs({ nspace, rank }: ProcLike, uri: string) {
  const inherited = Object.entries(process.env).filter(
    ([key]) => !/^(PMIX_(?!MCA_)|NODE_OPTIONS$)/.test(key),
  );
  const env = {
    ...Object.fromEntries(inherited),
    NODE_PMIX_LIBRARY: library().path,
    PMIX_NAMESPACE: nspace,
    PMIX_RANK: String(rank),
  };
  const entryPoint = pathToFileURL(join(import.meta.dirname, '../index.js')).href;
  return { args: ['--input-type=module', '--eval', visit, entryPoint, uri], env };
}

/** Waits for its input to end, and then for the server to have noticed what it does. */
const executor = `read _
server=$1; shift
for _ in $(seq ${delays.lossNotice / 100}); do sleep 0.1; [ -d "/proc/$server" ] || exit; done
exec "$@"`;

/**
 * prterun waits for ever for a killed tool that it has missed. So an idle shell stands by, to say goodbye in the
 * tool's name. Returns the function that dismisses it.
 */
export function appointExecutor(name: ProcLike, server: Peer & { uri: string }): () => void {
  if (!name.nspace.startsWith(toolPrefix) || !launcherHas('missesKilledTools', server)) return () => {};
  const { args, env } = visitAs(name, server.uri);
  const words = ['-c', executor, 'sh', String(server.pid ?? 'self'), process.execPath, ...args];
  const shell = spawn('/bin/sh', words, {
    env,
    cwd: '/',
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  shell.on('error', () => {}).unref();
  return () => void shell.kill('SIGKILL');
}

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
  const { args, env } = visitAs({ nspace: name.nspace, rank: name.rank && name.rank + 2 ** 29 }, server.uri);
  const visitor = new Child({ command: process.execPath, args, env, input: 'none', output() {} });
  try {
    return (await waitFor(visitor.ended(), deadline)).status === 0;
  } finally {
    visitor.kill('SIGKILL');
  }
}
