/** Every fixed delay, in milliseconds. Each stands where there is no fact to wait for, or bounds such a wait. */
export const delays = {
  /** The most between two looks at a fact that sends no news. */
  longestPause: 50,
  /** After PMIX_TIMEOUT, lets the launcher's own time-out come first, which also clears its state. */
  launcherTimeout: 500,
  /** Results that follow each other closely give way to timers and I/O this often. */
  resultSlice: 2,
  /** Sleeping this long for a quick call's result is cheaper than a turn of the event loop. */
  quickResult: 0.3,
  /** ldd, or a launcher that prints its version, ends at once unless a file server hangs. */
  shortCommand: 10_000,

  // Deaths.
  /** Between looks at calls that have stalled, which so costs quick ones nothing. */
  stallPatrol: 500,
  /** A process may end as soon as it has done its part of a call, with the answer still on its way here. */
  answerAfterDeath: 1000,
  /** Launchers do not send every death, so a long wait asks for the process table: first, and at most. */
  deathPoll: { first: 500, last: 5000 },
  /** How long a launcher may take to know of the death that made a collective fail. */
  diagnosis: 3000,

  // Clients.
  /** An event is lost on a process that does not listen yet, so a bootstrap repeats its own: first, and at most. */
  bootstrapRepeat: { first: 10, last: 1000 },
  /** A bootstrap that has not formed by then asks whether the launcher has groups at all. */
  bootstrapProbe: 300,
  /** How long a leader tells latecomers why their bootstrap failed. */
  bootstrapFailure: 10_000,
  /** Slurm never answers for a node whose tasks have all ended, so silence is the only sign of that. */
  slurmSilence: 5000,
  /** How long a spawn's result waits for the lookups that were made for it to end. */
  spawnLookups: 2000,
  /** PRRTE lists a job's sets a moment before it gives libpmix the job. */
  jobData: 1300,
  /** A block that does not listen yet loses the request for a coupling, so it is repeated. */
  couplingRepeat: 200,

  // Tools.
  /** A tracer such as strace stops a server for a moment at every system call. Any longer, and it is stopped. */
  tracerStop: 500,
  /** How long a server that has hung up gets to remove its rendezvous file, the sign of an orderly end. */
  serverExit: 2000,
  /** How long the last connection stays open for the next attach. */
  linger: 2000,
  /** libpmix tells of a lost connection a second late, to a server as to a tool. */
  lossNotice: 1500,
  /** For a job's last event to pass through the user's handlers, which may start the next job. */
  lastEvent: 200,
  /** How long the end of a job may follow the failure of its spawn. */
  failedSpawn: 2000,
  /** A server asks for a pause in the input, and does not say when to go on. */
  inputPause: 20,
  /** How long a server has to take a tool or a pull. */
  serverAnswer: 30_000,
  /** How long a tool waits for a server to let go of a pull. */
  goodbye: 5000,
} as const;
