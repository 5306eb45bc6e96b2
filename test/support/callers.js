// Callers of other users, which only root can start.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { program } from './programs.js';
import { startServer } from './server.js';

export const stranger = 4242;
export const disguises = ['none', 'namespace', 'directive'];

/** 'admitted' or 'refused': as a tool if there is a `uri`, or else as the client that `env` names. */
export async function callAs({ uid = stranger, gid = uid, disguise = 'none', uri, env, through = [] }) {
  const [command, ...args] = [...through, program('call-as'), uid, gid, disguise, ...(uri ? [uri] : [])];
  const { stdout } = await promisify(execFile)(command, args, {
    env,
    timeout: 20_000,
    killSignal: 'SIGKILL',
  });
  return stdout.trim();
}

function noteUsers(scope) {
  let tools = 0;
  scope.seen = [];
  const note = (handler, { rawDirectives }) => {
    const users = rawDirectives.filter(([name]) => name === 'PMIX_USERID').map(([, { value }]) => value);
    scope.seen.push([handler, ...new Set(users)].join(' '));
  };
  return {
    clientConnected: () => void scope.seen.push('client'),
    toolConnected: (request) => (note('tool', request), new scope.Proc(`tool-${++tools}`, 0)),
    publish: (request) => note('publish', request),
  };
}

let servers = 0;

/** A server that names each tool, and notes the user ids that its handlers are given. */
export async function startNotingServer(directives) {
  const self = { nspace: `guarded-${++servers}`, rank: 0 };
  const own = { PMIX_SERVER_TOOL_SUPPORT: true, PMIX_SERVER_NSPACE: self.nspace, PMIX_SERVER_RANK: 0 };
  const { puppet, server } = await startServer(noteUsers, { ...own, ...directives });
  return { puppet, server, uri: await server.get(self, 'PMIX_SERVER_URI') };
}

/** What that server has noted since the last call. */
export const seenBy = (puppet) => puppet.run(({ seen }) => seen.splice(0));
