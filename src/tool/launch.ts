// Starting the user's own launcher line with its job held. libpmix can fork a launcher too, but then reaps every
// child of this process, Node's among them.
import { basename } from 'node:path';
import type { Deadline } from '../base/deadline.js';
import { delays } from '../base/delays.js';
import { exactEnvironment } from '../base/inherited.js';
import { describeShortage } from '../base/limits.js';
import { family } from '../base/procfs.js';
import { show } from '../base/show.js';
import { trySignal } from '../base/signals.js';
import { poll } from '../base/timers.js';
import type { WireInfo } from '../binding/addon.js';
import { Child } from '../binding/child.js';
import { decodeEnv, encodeApps } from '../codec/apps.js';
import { directive } from '../codec/directives.js';
import { encodeDirectives, Encoder } from '../codec/encode.js';
import type { JobResult } from '../role/job-events.js';
import { waitFor } from '../runtime/waits.js';
import { controlsOfOthers, stopIn, type Controller } from './controls.js';
import type { ServerInfo } from './discover.js';
import type { Controls } from './job.js';
import { serverWithPid } from './locate.js';

const whatHolds = 'Only prterun and the mpirun or mpiexec of Open MPI 5 and later can hold a job';

/** PRRTE takes its runtime options only once. */
function withStop(words: readonly string[], info: readonly WireInfo[], deadline: Deadline): string[] {
  const stop = `stop-${(stopIn(info) ?? 'IN_INIT').toLowerCase().replace('_', '-')}`;
  const at = words.findIndex((word) => /^(prterun|mpirun|mpiexec)\b/.test(basename(word)));
  if (at < 0) {
    const detail = `${whatHolds}, and the command names none. In a script, or with prun, give it \`--runtime-options ${stop}\` yourself.`;
    throw deadline.error('PMIX_ERR_NOT_SUPPORTED', detail);
  }
  const own = words.findIndex((word, index) => index > at && /^--(runtime-options|rtos)(=|$)/.test(word));
  if (own < 0) return words.toSpliced(at + 1, 0, '--runtime-options', stop);
  const list = words[own]!.includes('=') ? own : own + 1;
  return words.map((word, index) => (index === list ? `${word},${stop}` : word));
}

/** The directives for the launcher's job, if these are those of the Standard's indirect launch. */
export function launchDirectivesIn(info: readonly WireInfo[]): WireInfo[] | undefined {
  const inner = directive(info, 'PMIX_LAUNCH_DIRECTIVES');
  return inner || directive(info, 'PMIX_SPAWN_TOOL') ? [...info, ...encodeDirectives(inner)] : undefined;
}

export interface Launched<T> {
  tool: T;
  nspace: string;
  controls: Controls;
}

/** The launcher shares this process's input and output, and goes on without it. */
export async function launchHeld<T extends Controller>(
  apps: unknown,
  info: readonly WireInfo[],
  deadline: Deadline,
  attach: (server: ServerInfo) => Promise<T>,
  ownsTool: boolean,
): Promise<Launched<T>> {
  const [app, second] = encodeApps(new Encoder(), apps);
  const [, words, variables, cwd, count] = app!;
  if (second || count > 1) throw new TypeError('A launcher is one app, with a count of 1');
  const [command, ...args] = withStop(words, info, deadline);
  const env = { ...exactEnvironment(), ...decodeEnv(variables) };
  let child: Child;
  try {
    child = new Child({ command: command!, args, cwd: cwd ?? undefined, env });
  } catch (error) {
    throw deadline.error('PMIX_ERR_JOB_EXE_NOT_FOUND', `In ${show(cwd)}, ${describeShortage(error)}`);
  }
  child.unref();
  let result: JobResult | undefined;
  const ended = child.exited.then(({ status }) => (result = { status, message: undefined }));
  let isOver = false;
  /** A launcher that fails first closes its connections. */
  const until = async <Found>(look: () => Promise<Found | undefined>) => {
    let found: Found | undefined;
    const hasCome = async () => isOver || result !== undefined || (found = await look()) !== undefined;
    await waitFor(poll(hasCome), deadline).catch(async (error: unknown) => {
      if (deadline.signal?.aborted || !(await poll(() => result !== undefined, delays.serverExit)))
        throw error;
    });
    if (found !== undefined) return found;
    const detail = `${show(command)} ended with status ${result!.status} before its job was held. ${whatHolds}, and only a program that uses PMIx or MPI stops in init.`;
    throw deadline.error('PMIX_ERR_JOB_ABORTED', detail);
  };
  let attached: T | undefined;
  try {
    const server = await until(async () =>
      (await Promise.all([...family(child.pid)].map(serverWithPid))).find(Boolean),
    );
    const tool = (attached = await until(() => attach(server)));
    const { nspace } = await until(async () =>
      (await tool.inspect(deadline).applicationProcesses()).find(({ pid }) => pid),
    );
    const controls = await until(() => controlsOfOthers(tool, nspace, deadline));
    return { tool, nspace, controls: { ...controls, ended: () => ended } };
  } catch (error) {
    // Nobody could release the job.
    isOver = true;
    if (!result) for (const pid of [...family(child.pid)]) trySignal(pid, 'SIGTERM');
    if (ownsTool) await attached?.detach().catch(() => {});
    throw error;
  }
}
