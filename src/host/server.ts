import { delays } from '../base/delays.js';
import { procStates } from '../base/generated/constants.js';
import type { Proc } from '../base/proc.js';
import type { StatusName } from '../base/statuses.js';
import { atMost } from '../base/timers.js';
import type { DirectiveObject } from '../codec/attributes.js';
import type { Handlers } from '../server/handlers.js';
import { Server } from '../server/server.js';
import type { HostJob } from './job.js';
import type { HostNode } from './node.js';
import type { HostRank } from './rank.js';

/** Sets the parameters of libpmix that a host needs, unless the user has. */
export function tuneServer(survivesRanks: boolean): void {
  // The stores in shared memory need clients of the server's version, and a free address range in each.
  process.env['PMIX_MCA_gds'] ??= 'hash';
  // libpmix keeps a million pieces of output for a pull that has ended, and does not tell the host which one did.
  process.env['PMIX_MCA_pmix_max_iof_cache'] ??= '4096';
  // Left to itself, libpmix counts a dead member out and reports success.
  if (survivesRanks) process.env['PMIX_MCA_pmix_server_fence_localonly_opt'] ??= '0';
}

/** By default each lost connection puts off the report of all by a second, and a tool can be back by then. */
const lossDelay = 'PMIX_MCA_pmix_event_caching_window';

/** What PRRTE tells the other ranks of a recoverable job, by the state of the one that has failed. */
const failureEvents: Partial<Record<number, StatusName>> = {
  [procStates.PMIX_PROC_STATE_ABORTED_BY_SIG]: 'PMIX_ERR_PROC_ABORTED_BY_SIG',
  [procStates.PMIX_PROC_STATE_TERM_NON_ZERO]: 'PMIX_ERR_EXIT_NONZERO_TERM',
};

/** The host's PMIx server, with the events that it sends and the work that has to be done before it is finalized. */
export class HostServer {
  /** Set by `start`, whose handlers need the host's other parts to exist already. */
  pmix!: Server;
  readonly #background = new Set<Promise<unknown>>();

  async start(handlers: Handlers, { name, hostname, directory }: HostNode): Promise<void> {
    const isUsers = lossDelay in process.env;
    process.env[lossDelay] ??= '0';
    this.pmix = await Server.start(handlers, {
      PMIX_SERVER_NSPACE: `${name}@0`,
      PMIX_SERVER_RANK: 0,
      PMIX_HOSTNAME: hostname,
      PMIX_NODEID: 0,
      PMIX_SERVER_TMPDIR: directory,
      PMIX_SYSTEM_TMPDIR: directory,
      PMIX_SERVER_TOOL_SUPPORT: true,
      PMIX_SERVER_SHARE_TOPOLOGY: true,
      PMIX_SERVER_ENABLE_MONITORING: true,
      PMIX_ALLOW_CLIENT_CLONES: true,
      PMIX_IOF_LOCAL_OUTPUT: false,
    });
    if (!isUsers) delete process.env[lossDelay];
  }

  /** For work that nobody waits for but `stop`. A failure in it is worth a warning, and not the jobs' lives. */
  inBackground(work: Promise<unknown>): void {
    const watched = work
      .catch((error: Error) => process.emitWarning(error))
      .finally(() => this.#background.delete(watched));
    this.#background.add(watched);
  }

  /** To everyone or to `targets`. Never to default handlers, which in many programs take any event for a fault. */
  announce(code: StatusName, info: DirectiveObject, targets?: Proc[]): void {
    this.inBackground(
      this.pmix.notifyEvent(code, targets ? 'PMIX_RANGE_CUSTOM' : 'PMIX_RANGE_LOCAL', {
        ...info,
        PMIX_EVENT_CUSTOM_RANGE: targets,
        PMIX_EVENT_NON_DEFAULT: true,
        PMIX_EVENT_TIMESTAMP: Math.floor(Date.now() / 1000),
      }),
    );
  }

  announceJob(job: HostJob, code: StatusName): void {
    const failure = job.failures[0];
    this.announce(code, {
      PMIX_EVENT_AFFECTED_PROC: job.proc,
      PMIX_NSPACE: job.nspace,
      ...(code === 'PMIX_EVENT_JOB_END' && {
        PMIX_JOB_TERM_STATUS: job.termination,
        PMIX_EXIT_CODE: job.status,
        PMIX_PROCID: failure?.proc,
        PMIX_EVENT_TEXT_MESSAGE: failure?.message,
      }),
    });
  }

  announceRank(job: HostJob, { proc, status, state, connections }: HostRank): void {
    const wentWell = state === procStates.PMIX_PROC_STATE_TERMINATED;
    const info = {
      PMIX_EVENT_AFFECTED_PROC: proc,
      PMIX_EXIT_CODE: status,
      PMIX_PROC_STATE_STATUS: state,
      PMIX_PROC_TERM_STATUS: wentWell ? 'PMIX_SUCCESS' : 'PMIX_ERR_PROC_ABORTED',
      // libpmix keeps 512 events for late subscribers, and one large job would push out all others.
      PMIX_EVENT_DO_NOT_CACHE: wentWell,
    } as const;
    this.announce('PMIX_EVENT_PROC_TERMINATED', info);
    if (connections > 0) this.announce('PMIX_ERR_PROC_TERM_WO_SYNC', info);
    const failure = failureEvents[state];
    if (failure && job.options.recoverable) this.announce(failure, info, [job.proc]);
  }

  async stop(): Promise<void> {
    const finalized = Promise.all(this.#background).then(() => this.pmix.finalize());
    await atMost(delays.hostFinalize, finalized);
  }
}
