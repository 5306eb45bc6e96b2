// libpmix has one role for each process. Handles share it, and the last to leave finalizes it.
import { isMainThread } from 'node:worker_threads';
import { entryFor } from '../base/collections.js';
import type { Deadline } from '../base/deadline.js';
import { statusTable } from '../base/generated/statuses.js';
import { describeLackOfThreads } from '../base/limits.js';
import { decodeProc, type Proc } from '../base/proc.js';
import { native, type RoleName } from '../binding/addon.js';
import { start, type Initialised, type Outcome } from '../binding/operations.js';
import { explainComponents } from '../quirks/components.js';
import { goByServer, libraryHas, noServer } from '../quirks/index.js';
import { missingLauncher } from '../quirks/launchers.js';
import { checkRestart } from '../quirks/support.js';
import { Answers } from './answers.js';
import { Calls } from './calls.js';
import { Deaths } from './deaths.js';
import { Events } from './events.js';
import { Groups } from './groups.js';
import { Lanes } from './lanes.js';
import { Puts } from './puts.js';
import { AnnouncedSets } from './sets.js';
import { waitFor } from './waits.js';

type Part<T> = new (runtime: Runtime) => T;

/** All that this thread knows during one initialisation of libpmix. The next one gets a new runtime. */
export class Runtime {
  /** Whether this is a client without a server: a job of its own. */
  readonly isAlone: boolean;
  readonly calls: Calls;
  readonly answers: Answers;
  readonly events: Events;
  readonly deaths: Deaths;
  readonly groups: Groups;
  readonly sets: AnnouncedSets;
  readonly puts: Puts;
  readonly lanes = new Lanes();
  readonly #parts = new Map<Part<unknown>, unknown>();

  constructor(
    readonly role: RoleName,
    readonly self: Proc,
    readonly generation: number,
  ) {
    this.isAlone = role === 'client' && missingLauncher() !== undefined;
    const hasLauncher = role === 'client' && !this.isAlone;
    this.calls = new Calls(hasLauncher ? (procs, onDeath) => this.deaths.watch(procs, onDeath) : undefined);
    if (role !== 'server' && (libraryHas('searchesGroupsUnlocked') || libraryHas('readsAnsweredGet')))
      void this.calls.start('guardFrees', []);
    this.answers = new Answers(role, this.lanes);
    this.events = new Events(this.calls, this.answers);
    this.deaths = new Deaths(self, this.calls, this.events);
    this.groups = new Groups(this.events);
    this.sets = new AnnouncedSets(this.events);
    this.puts = new Puts(this.calls, this.isAlone);
    this.events.observe(({ status }) => {
      if (hasLauncher && status === statusTable.PMIX_ERR_LOST_CONNECTION) this.calls.failAll(status);
    });
  }

  /** This runtime's one object of a class, made at its first use. So later layers keep their state here too. */
  part<T>(type: Part<T>): T {
    return (this.#parts.get(type) ?? entryFor(this.#parts, type, () => new type(this))) as T;
  }
}

/** The addon's own, and libpmix's for progress and for listening. */
const serverThreads = 3;

let latest: Runtime | undefined;

/** That of this thread's last init, which may have been finalized since. */
export const latestRuntime = (): Runtime | undefined => latest;

// A launcher takes an exit without finalize for a failure, which is right only when the status says so too.
process.on('exit', (status) => void (status === 0 && isMainThread && native.finalizeNow()));

/** Takes a role with `init`. `explain` may put a failure in better words. Each success needs one `releaseRole`. */
export async function acquireRole(
  role: RoleName,
  init: () => Promise<Outcome<Initialised>>,
  deadline: Deadline,
  explain?: (status: number) => string | undefined,
): Promise<Runtime> {
  checkRestart(role, deadline.operation);
  // libpmix hangs if a server gets only some of its threads.
  if (role === 'server' && !native.roleStatus()[0] && !native.canStartThreads(serverThreads))
    throw deadline.error(statusTable.PMIX_ERR_OUT_OF_RESOURCE, describeLackOfThreads());
  const started = init();
  // In the bundle this loads the rest of the code, while libpmix works on its own thread.
  void Calls;
  const { status, payload } = await waitFor(started, deadline).catch((error: unknown) => {
    void started.then((late) => void (late.status === 0 && releaseRole()));
    throw error;
  });
  const [active] = native.roleStatus();
  if (status === statusTable.PMIX_ERR_EXISTS && active && active !== role) {
    const detail = `This process is already a PMIx ${active}, and has one role at a time. Finalize that first.`;
    throw deadline.error(status, detail);
  }
  if (status !== 0 && !native.canStartThreads(1)) throw deadline.error(status, describeLackOfThreads());
  if (status !== 0) throw deadline.error(status, explain?.(status) ?? explainComponents());
  const [self, generation] = payload;
  if (latest?.generation === generation) return latest;
  latest?.events.discardAll();
  goByServer(role === 'client' ? undefined : noServer);
  return (latest = new Runtime(role, decodeProc(self), generation));
}

export async function releaseRole(): Promise<Outcome> {
  const runtime = latest;
  const outcome = await start('release', [!runtime?.calls.needDisconnect]);
  // A client that stays connected keeps its runtime too.
  if (runtime && !native.roleStatus()[0])
    for (const id of runtime.groups.members.keys()) runtime.groups.remove(id);
  return outcome;
}
