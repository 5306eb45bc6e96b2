// Looking at the ranks of the server that a tool is attached to. For other nodes it has that server start daemons.
import { hostname } from 'node:os';
import { PmixError } from '../base/errors.js';
import { jobsOf, type Proc } from '../base/proc.js';
import { encodeApps } from '../codec/apps.js';
import { encodeDirectives, Encoder } from '../codec/encode.js';
import type { Question, Sighting } from '../probe/probe.js';
import {
  haveAllEnded,
  isHere,
  isInEndState,
  shortName,
  type Inspection,
  type ProcessInfo,
} from '../role/inspect.js';
import { waitFor } from '../runtime/waits.js';
import { serverGone } from './connection.js';
import type { Sighted } from './observer.js';
import { nameOfRank, type Probes } from './probes.js';
import { requestSpawn } from './spawn.js';

/** Nodes are named, in the app: with PMIX_DEBUG_TARGET, a target that has just ended would fail prterun. */
const placement = {
  PMIX_DEBUGGER_DAEMONS: true,
  PMIX_MAPBY: 'ppr:1:node:oversubscribe',
  PMIX_BINDTO: 'none',
  PMIX_STDIN_TGT: 'none',
};

async function startDaemons(probes: Probes, inspection: Inspection, rows: ProcessInfo[]): Promise<void> {
  const places = rows.filter((row) => probes.needsDaemon(row));
  if (places.length === 0) return;
  const { asker, deadline } = inspection;
  const hosts = [...new Set(places.map(({ host }) => host!))];
  await probes.start(places, async (daemons) => {
    const app = await daemons.listen({ jobs: jobsOf(places) }, deadline.operation);
    const apps = encodeApps(new Encoder(), [
      { ...app, count: hosts.length, directives: { PMIX_HOST: hosts.join() } },
    ]);
    try {
      await asker.queryGuard?.()?.hold(deadline);
      const nspace = await requestSpawn(asker.runtime, [encodeDirectives(placement), apps], deadline);
      return await daemons.gather(hosts.length, async () => haveAllEnded(await inspection.table(nspace)));
    } catch (error) {
      if (!(error instanceof PmixError) || serverGone.includes(error.code)) throw error;
      return `The launcher did not start daemons on other nodes (${error.code}).`;
    }
  });
}

/** A daemon of PRRTE 3 knows nothing of other nodes, and the first hears of a node's ends only all together. */
function updated(row: ProcessInfo, sighting: Sighting | undefined, isReached: boolean): ProcessInfo {
  if (!sighting) return isReached && row.state === 'unknown' ? { ...row, state: 'terminated' } : row;
  const state = sighting.stopped ? 'stopped' : row.state === 'unknown' ? 'running' : row.state;
  return { ...row, pid: row.pid ?? sighting.pid, state };
}

export function lookAtRanks(
  probes: Probes,
  inspection: Inspection,
  procs: Proc[] | undefined,
  about: Pick<Question, 'usage' | 'stacks'>,
): Promise<Sighted[]> {
  const look = async () => {
    const rows = await (procs ? inspection.rows(procs) : inspection.applicationProcesses());
    const live = rows.filter((row) => !isInEndState(row));
    // The pids of a server that cannot be seen from here may be those of another container.
    const here = inspection.server.pid === undefined ? undefined : hostname();
    const far = live.filter(
      ({ host, state }) => host !== null && !(here && isHere(host)) && state !== 'launch-underway',
    );
    await startDaemons(probes, inspection, far);
    const { sightings, reached } = await probes.ask(
      { subject: { jobs: jobsOf(live) }, ...about },
      inspection.deadline.signal,
      live,
      here,
    );
    if (far.every(({ host }) => reached.has(shortName(host!)))) probes.trouble = undefined;
    return rows.map((row) => {
      const sighting = isInEndState(row) ? undefined : sightings.get(nameOfRank(row));
      return { row: updated(row, sighting, row.host !== null && reached.has(shortName(row.host))), sighting };
    });
  };
  return waitFor(probes.inTurn(look), inspection.deadline);
}
