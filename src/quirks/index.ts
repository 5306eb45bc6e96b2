// Which quirks apply here: those of the loaded libpmix, of the server's libpmix, and of the launcher.
import { ancestors } from '../base/procfs.js';
import { releaseOf, type Release } from '../base/release.js';
import { native } from '../binding/addon.js';
import { libpmix, type LibpmixQuirk } from './libpmix.js';
import { isPrrte, prrte, prrteRelease, type PrrteQuirk } from './prrte.js';

/** What is known of a server. */
export interface Peer {
  readonly nspace: string;
  readonly rank: number;
  /** That of its libpmix. */
  readonly version?: string | undefined;
  readonly pid?: number | undefined;
}

let loaded: Release | undefined;

/** With no library loaded, there is nothing to make up for. */
export const libraryRelease = (): Release => (loaded ??= releaseOf(native.loaded()?.[1])) ?? Infinity;

/** For a process that is its own server, or has none. */
export const noServer: Peer = { nspace: '', rank: 0 };

let launcher: Peer | undefined;
let chosen: Peer | undefined;

/** The server that started this process. */
function launcherOfProcess(): Peer {
  const { PMIX_SERVER_URI41: uri = '', PMIX_VERSION: version } = process.env;
  const [, nspace = '', rank = 0] = /^(.*)\.(\d+);/.exec(uri) ?? [];
  return { nspace, rank: Number(rank), version };
}

/** The server that calls go to. */
export const currentServer = (): Peer => chosen ?? (launcher ??= launcherOfProcess());

/** A tool or server may run inside a job, whose environment says nothing about it. Undefined is the launcher. */
export function goByServer(server: Peer | undefined): void {
  chosen = server;
  launcher = undefined;
}

/** Where the server's version is not known, that of the library is the best guess: the loader tries to match them. */
export const serverRelease = (server = currentServer()): Release =>
  releaseOf(server.version) ?? libraryRelease();

export const libraryHas = (quirk: LibpmixQuirk): boolean => libpmix.has(libraryRelease(), quirk);

export const serverHas = (quirk: LibpmixQuirk, server?: Peer): boolean =>
  libpmix.has(serverRelease(server), quirk);

export const eitherHas = (quirk: LibpmixQuirk): boolean => libraryHas(quirk) || serverHas(quirk);

export const underPrrte = (): boolean => isPrrte(currentServer());

const prrteReleases = new WeakMap<Peer, Release>();

/** False for any other launcher. */
export function prrteHas(quirk: PrrteQuirk, server = currentServer()): boolean {
  if (!isPrrte(server)) return false;
  if (!prrteReleases.has(server)) {
    const pids = server === launcher ? ancestors() : server.pid ? [server.pid] : [];
    prrteReleases.set(server, prrteRelease(pids, serverRelease(server)));
  }
  return prrte.has(prrteReleases.get(server)!, quirk);
}
