// libpmix has one role for each process. Handles share it, and the last to leave finalizes it.
import { isMainThread } from 'node:worker_threads';
import { PmixError } from '../base/errors.js';
import { statusTable } from '../base/generated/statuses.js';
import { decodeProc, type Proc } from '../base/proc.js';
import { native, type WireProc } from '../binding/addon.js';
import { checkRestart } from '../compat/lifecycle.js';
import { watchStalls } from '../core/stalls.js';
import { goByServer, noServer } from '../quirks/index.js';
import { call, failUnfinished, start, waitFor, type Wait } from './calls.js';
import { Registration } from './events.js';
import { groupMembers } from './groups.js';

export type RoleName = 'client' | 'tool' | 'server';

let generation = 0;
let watched = false;
let departuresWatched = false;
const forgetters = [
  () => Registration.discardAll(),
  () => groupMembers.clear(),
  () => void (watched = departuresWatched = false),
];

/** Adds what has to be forgotten when libpmix starts afresh. */
export function onRestart(forget: () => void): void {
  forgetters.push(forget);
}

// A launcher takes an exit without finalize for a failure, which is right only when the status says so too.
process.on('exit', (status) => void (status === 0 && isMainThread && native.finalizeNow()));

/**
 * Runs the native `${role}Init` and returns who this process is. `explain` may put a failure in better words.
 * Each success needs one `releaseRole`.
 */
export async function acquireRole(
  role: RoleName,
  args: readonly unknown[],
  wait: Wait,
  explain: (status: number) => string | undefined = () => undefined,
): Promise<Proc> {
  const { operation } = wait;
  checkRestart(role, operation);
  const started = start<[WireProc, number]>(`${role}Init`, args);
  const { status, payload } = await waitFor(started, wait).catch((error: unknown) => {
    void started.then((late) => void (late.status === 0 && start('release', [])));
    throw error;
  });
  const [active] = native.roleStatus();
  if (status === statusTable.PMIX_ERR_EXISTS && active && active !== role) {
    const detail = `This process is already a PMIx ${active}, and has one role at a time. Finalize that first.`;
    throw new PmixError(status, { operation, detail });
  }
  if (status !== 0) throw new PmixError(status, { operation, detail: explain(status) });
  if (payload[1] !== generation) {
    for (const forget of forgetters) forget();
    goByServer(role === 'client' ? undefined : noServer);
  }
  generation = payload[1];
  return decodeProc(payload[0]);
}

export const releaseRole = (wait: Wait): Promise<unknown> => call('release', [], wait);

/** From now on, losing the server fails every call that is under way. */
export async function watchConnection(): Promise<void> {
  if (watched) return;
  watched = true;
  watchStalls();
  await Registration.watchLoss(() => failUnfinished(statusTable.PMIX_ERR_LOST_CONNECTION));
}

/** From now on, `groupMembers` follows those who leave. */
export function watchDepartures(): void {
  if (departuresWatched) return;
  departuresWatched = true;
  Registration.listen([statusTable.PMIX_GROUP_LEFT]).catch(() => (departuresWatched = false));
}
