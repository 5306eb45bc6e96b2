// A Server with the test's own handlers, and real clients and tools that the test steers call by call.
import { execFile, fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Proc, Server, statusName } from 'pmix';
import { program } from './programs.js';
import { checkout } from './stack.js';

export const plain = (value) => JSON.parse(JSON.stringify(value));
export const text = (bytes) => Buffer.from(bytes).toString();

export function deferred() {
  const settlers = {};
  const promise = new Promise((resolve, reject) => Object.assign(settlers, { resolve, reject }));
  return { promise, ...settlers };
}

/** Another Node process. */
export class Puppet {
  static #running = new Set();
  #waiting = new Map();
  #lastId = 0;

  constructor(env = process.env) {
    const program = join(checkout, 'test/programs/puppet.js');
    this.child = fork(program, { env, execArgv: [], serialization: 'advanced' });
    this.exited = once(this.child, 'exit');
    Puppet.#running.add(this);
    this.child.on('message', ({ id, result, error }) => {
      const { resolve, reject } = this.#waiting.get(id);
      this.#waiting.delete(id);
      if (error) reject(Object.assign(new Error(), error));
      else resolve(result);
    });
    this.child.on('close', (status, signal) => {
      Puppet.#running.delete(this);
      for (const { reject } of this.#waiting.values()) reject(new Error(`It ended with ${signal ?? status}`));
    });
  }

  /** Runs `work(scope, ...args)` there. `scope` has the package's exports, and keeps what is added to it. */
  run(work, ...args) {
    const waiter = deferred();
    this.#waiting.set(++this.#lastId, waiter);
    this.child.send({ id: this.#lastId, source: String(work), args });
    return waiter.promise;
  }

  /** Calls a method of its client or tool. */
  call(method, ...args) {
    return this.run(({ role }, name, values) => role[name](...values), method, args);
  }

  async kill() {
    this.child.kill('SIGKILL');
    await this.exited;
  }

  static killAll() {
    return Promise.all(Array.from(Puppet.#running, (puppet) => puppet.kill()));
  }
}

/** Registers a job whose `layout` gives each node's ranks. Returns the environments of those on `node`. */
export async function registerJob(server, nspace, layout, node, info = {}, identity = {}) {
  const local = layout[node];
  const size = Object.values(layout).flat().length;
  await server.registerNspace(nspace, local.length, {
    PMIX_JOB_SIZE: size,
    PMIX_UNIV_SIZE: size,
    PMIX_NODE_MAP: await server.generateRegex(Object.keys(layout).join(',')),
    PMIX_PROC_MAP: await server.generatePpn(Object.values(layout).join(';')),
    ...info,
  });
  for (const rank of local) await server.registerClient({ nspace, rank }, identity);
  return Promise.all(local.map((rank) => server.setupFork({ nspace, rank }, process.env)));
}

export async function startClient(env) {
  const puppet = new Puppet(env);
  const self = await puppet.run(async (scope) => (scope.role = await scope.Client.init()).self);
  return Object.assign(puppet, { proc: new Proc(self.nspace, self.rank) });
}

/**
 * Starts a server in another process, with the handlers that `makeHandlers(scope)` returns there. `server`
 * passes calls on to it.
 */
export async function startServer(makeHandlers, directives) {
  const puppet = new Puppet();
  const start = async (scope, source, info) => {
    scope.role = await scope.Server.start((0, eval)(source)(scope), info);
  };
  await puppet.run(start, `(${makeHandlers})`, directives);
  const call =
    (method) =>
    async (...args) => {
      const result = await puppet.call(method, ...args);
      // A Typed loses its class on the way here, and the bytes of a map are a value of its attribute too.
      return method.startsWith('generate') ? result.value : result;
    };
  return { puppet, server: new Proxy({}, { get: (_, method) => call(method) }) };
}

/** Runs test/programs/caller.c, and returns what it printed by name, with statuses as names. */
export async function runCaller(args, env) {
  const limits = { timeout: 20_000, killSignal: 'SIGKILL' };
  const { stdout } = await promisify(execFile)(program('caller'), args, { env, ...limits });
  return Object.fromEntries(
    Array.from(stdout.matchAll(/^([^=\n]+)=(.*)$/gm), ([, key, value]) => [
      key,
      key === 'status' || key === 'init' ? statusName(Number(value)) : value,
    ]),
  );
}

let callers = 0;

/** Has a C client make one call, as rank 0 of a job whose rank 1 is on a node that does not exist. */
export async function callAsClient(server, call) {
  const layout = { [hostname()]: [0], elsewhere: [1] };
  const [env] = await registerJob(server, `caller-${++callers}`, layout, hostname());
  return runCaller([call], env);
}

/** Has a C tool make one call. */
export async function callAsTool(server, call) {
  return runCaller([call, await server.get(server.self, 'PMIX_SERVER_URI')], process.env);
}

const names = `clientConnected clientFinalized abort fence directModex publish lookup unpublish spawn connect
  disconnect registerEvents deregisterEvents notifyEvent query toolConnected log allocate jobControl monitor
  getCredential validateCredential iofPull pushStdin group fabric sessionControl resourceBlock`.split(/\s+/);

/**
 * Starts the file's server before its tests. `host.on` holds the handlers of the current test; a request that
 * it has none for gets an empty answer.
 */
export function useServer(directives = {}) {
  let folder;
  const host = {
    on: {},
    /** Resolves to the next request to a handler, which gives it `answer(request)`. */
    next(name, answer = () => undefined) {
      const { promise, resolve } = deferred();
      host.on[name] = (request) => (resolve(request), answer(request));
      return promise;
    },
    /** Starts the local ranks of a job that has `remote` more ranks on a node that does not exist. */
    async launch(nspace, count, { remote = 0, info } = {}) {
      const ranks = Array.from({ length: count + remote }, (_, rank) => rank);
      const layout = {
        [hostname()]: ranks.slice(0, count),
        ...(remote && { elsewhere: ranks.slice(count) }),
      };
      const environments = await registerJob(host.server, nspace, layout, hostname(), info);
      return Promise.all(environments.map(startClient));
    },
  };
  before(async () => {
    folder = mkdtempSync(join(tmpdir(), 'pmix-server-'));
    const handlers = Object.fromEntries(names.map((name) => [name, (request) => host.on[name]?.(request)]));
    host.server = await Server.start(handlers, {
      PMIX_SERVER_TMPDIR: folder,
      PMIX_SYSTEM_TMPDIR: folder,
      PMIX_SERVER_NSPACE: 'pmix-test-server',
      PMIX_SERVER_RANK: 0,
      ...directives,
    });
  });
  beforeEach(() => void (host.on = {}));
  after(async () => {
    await Puppet.killAll();
    await host.server?.finalize();
    rmSync(folder, { recursive: true, force: true });
  });
  return host;
}

/** Resolves to the warnings about handlers that came while `work` ran, which are kept off the terminal. */
export async function warningsOf(work) {
  const warnings = [];
  const listeners = process.listeners('warning');
  process.removeAllListeners('warning').on('warning', (warning) => warnings.push(warning));
  try {
    await work();
    return warnings;
  } finally {
    process.removeAllListeners('warning');
    for (const listener of listeners) process.on('warning', listener);
  }
}
