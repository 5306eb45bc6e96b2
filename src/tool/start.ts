// Becoming a tool.
import { isMainThread } from 'node:worker_threads';
import type { Deadline } from '../base/deadline.js';
import { delays } from '../base/delays.js';
import { statusTable } from '../base/generated/statuses.js';
import { ageOf } from '../base/procfs.js';
import { show } from '../base/show.js';
import { poll } from '../base/timers.js';
import { native, type WireInfo } from '../binding/addon.js';
import { loadLibrary } from '../binding/loader.js';
import { start } from '../binding/operations.js';
import { filledIn, without } from '../codec/directives.js';
import { libraryHas } from '../quirks/index.js';
import { runsOneJob } from '../quirks/launchers.js';
import type { Inspection, ProcessInfo } from '../role/inspect.js';
import { acquireRole, latestRuntime, releaseRole } from '../runtime/runtime.js';
import { waitFor } from '../runtime/waits.js';
import { admissionPolicy, admitsOthers, explainUnguarded, toolListens } from '../server/admission.js';
import { sparingFolders } from '../server/folders.js';
import { avoidAllocationPlugins } from '../server/start.js';
import { firstRanksUnder } from './connection.js';
import { Connections } from './connections.js';
import { freeDefaultOutputHandler } from './default-output.js';
import type { ServerInfo } from './discover.js';
import { toolName } from './name.js';

/** Undefined unless this thread is a tool. */
function ownConnections(): Connections | undefined {
  const runtime = latestRuntime();
  const connections = runtime?.role === 'tool' ? runtime.part(Connections) : undefined;
  return connections?.isTool ? connections : undefined;
}

// Unlike a rank's, a tool's failure is no news to the launcher, and PRRTE can miss that it has gone.
process.on('exit', () => {
  const connections = isMainThread ? ownConnections() : undefined;
  if (connections) native.finalizeNow();
  for (const connection of connections?.open ?? []) connection.end('detached');
});

/** Makes this process a tool, or adds a handle. Each success needs one `closeHandle`, then `releaseRole`. */
export async function openHandle(
  given: readonly WireInfo[],
  deadline: Deadline,
  server: { pid?: number | undefined; uri?: string },
): Promise<Connections> {
  loadLibrary(server.pid);
  const isFirst = !ownConnections();
  await ownConnections()?.stopLingering(server.uri);
  if (isFirst && native.roleStatus()[0] === 'tool')
    throw deadline.error(
      'PMIX_ERR_EXISTS',
      'Another thread of this process is a tool, and only one thread can be.',
    );
  // Output that nobody has asked for would appear on this process's own.
  const info = filledIn(given, { PMIX_IOF_LOCAL_OUTPUT: false });
  const listens = toolListens(info);
  if (listens) avoidAllocationPlugins();
  const acquire = (directives: WireInfo[], until = deadline) => {
    const init = () =>
      start('toolInit', [directives, libraryHas('overReleasesServer'), listens, ...admissionPolicy(info)]);
    return acquireRole('tool', init, until, listens ? explainUnguarded : undefined);
  };
  const runtime = await (listens && isFirst
    ? sparingFolders(info, deadline.operation, acquire)
    : acquire(info));
  const connections = runtime.part(Connections);
  connections.handles++;
  if (!isFirst) return connections;
  connections.isTool = true;
  connections.servesOthers = admitsOthers(info);
  // Where libpmix cannot be a tool again, it stays one.
  if (libraryHas('onlyClientRestarts')) await acquire(info, deadline.lifted());
  await waitFor(freeDefaultOutputHandler(runtime, (await connections.listServers())[0]), deadline.lifted());
  await waitFor(runtime.events.listen([statusTable.PMIX_ERR_LOST_CONNECTION]), deadline.lifted());
  return connections;
}

/** Opens a handle whose calls go to `server`. */
export async function attach(
  server: ServerInfo,
  info: readonly WireInfo[],
  deadline: Deadline,
): Promise<Connections> {
  const primary = ownConnections()?.primary;
  if (primary && !primary.ending && primary.server.uri !== server.uri) {
    const detail = `This process is attached to ${show(primary.server.nspace)}. Detach first, or use attachToServer and setServer.`;
    throw deadline.error('PMIX_ERR_EXISTS', detail);
  }
  loadLibrary(server.pid);
  const { nspace, rank } = toolName(server);
  // A connection that fails in tool_init leaves libpmix half initialised, so it is made afterwards.
  const own = { PMIX_TOOL_DO_NOT_CONNECT: true, PMIX_TOOL_NSPACE: nspace, PMIX_TOOL_RANK: rank };
  const connections = await openHandle(filledIn(info, own), deadline, server);
  try {
    const others = without(info, 'PMIX_TOOL_DO_NOT_CONNECT', 'PMIX_TOOL_NSPACE', 'PMIX_TOOL_RANK');
    await connections.makePrimary(await connections.connect(server, others, deadline), [], deadline);
    return connections;
  } catch (error) {
    await connections.closeHandle();
    // After a time-out libpmix's thread is still waiting for the server.
    void releaseRole();
    throw error;
  }
}

/** A launcher of one job takes tools before it has started that. A tool would then see nothing, and be wrong. */
export async function untilLaunched(inspection: Inspection): Promise<void> {
  const { server, deadline } = inspection;
  const { pid } = server;
  if (!pid || !runsOneJob(server)) return;
  const hasStarted = ({ state, pid }: ProcessInfo) => pid !== null || state !== 'launch-underway';
  const isLaunched = async () => {
    const rows = await inspection.applicationProcesses();
    return rows.length > 0 && rows.every(hasStarted);
  };
  const left = Math.min(delays.serverAnswer - (ageOf(pid) ?? Infinity), deadline.millisecondsLeft);
  // A launcher that has ended meanwhile is for the next call to report.
  if (left > 0 && firstRanksUnder(server).length === 0) await poll(isLaunched, left).catch(() => {});
}
