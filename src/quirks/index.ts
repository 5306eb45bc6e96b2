// Which quirks apply here: those of the loaded libpmix, of the server's libpmix, and of the launcher.
import { memoized } from '../base/collections.js';
import { ancestors } from '../base/procfs.js';
import { libraryRelease } from '../binding/loader.js';
import { releaseOf, type Release } from '../binding/release.js';
import { libpmix, type LibpmixQuirk } from './libpmix.js';
import { isOpenMpi4Job, openMpi4 } from './open-mpi.js';
import { isPrrte, prrte, prrteRelease } from './prrte.js';
import { isSlurmStep, slurm } from './slurm.js';
import { always, type Peer } from './table.js';

type LauncherQuirk = keyof (typeof prrte.quirks & typeof slurm.quirks & typeof openMpi4.quirks);

/** For a process that is its own server, or has none. */
export const noServer: Peer = { nspace: '', rank: 0 };

/** The server that calls go to. It is kept here and not in the runtime, since values are encoded before an init. */
let current: { server: Peer; launcherHas: (quirk: LauncherQuirk) => boolean } | undefined;

/** The server that started this process. */
function launcherOfProcess(): Peer {
  const { PMIX_SERVER_URI41: uri = '', PMIX_VERSION: version, PMIX_NAMESPACE: job = '' } = process.env;
  const [, nspace = '', rank = 0] = /^(.*)\.(\d+);/.exec(uri) ?? [];
  return { nspace, rank: Number(rank), version, job };
}

/** A tool or server may run inside a job, whose environment then says nothing about its own server. */
export function goByServer(server = launcherOfProcess()): NonNullable<typeof current> {
  const { job, pid } = server;
  const release = memoized(() => prrteRelease(job ? ancestors() : pid ? [pid] : [], serverRelease(server)));
  return (current = { server, launcherHas: memoized((quirk) => lookUp(quirk, server, release)) });
}

function lookUp(quirk: LauncherQuirk, server: Peer, release: () => Release): boolean {
  if (server.job && isSlurmStep(server.job)) return slurm.lists(quirk);
  if (server.job && isOpenMpi4Job(server.job)) return openMpi4.lists(quirk);
  if (!isPrrte(server) || !prrte.lists(quirk)) return false;
  const { in: spans, where } = prrte.quirks[quirk];
  return where?.(server) !== false && (spans === always || prrte.has(release(), quirk));
}

export const currentServer = (): Peer => (current ?? goByServer()).server;

/** Where the server's version is not known, that of the library is the best guess: the loader tries to match them. */
export const serverRelease = (server = currentServer()): Release =>
  releaseOf(server.version) ?? libraryRelease();

export const libraryHas = (quirk: LibpmixQuirk): boolean => libpmix.has(libraryRelease(), quirk);

export const serverHas = (quirk: LibpmixQuirk, server?: Peer): boolean =>
  libpmix.has(serverRelease(server), quirk);

export const eitherHas = (quirk: LibpmixQuirk): boolean => libraryHas(quirk) || serverHas(quirk);

export function launcherHas(quirk: LauncherQuirk, server = currentServer()): boolean {
  if (server === current?.server) return current.launcherHas(quirk);
  return lookUp(quirk, server, () => prrteRelease(server.pid ? [server.pid] : [], serverRelease(server)));
}
