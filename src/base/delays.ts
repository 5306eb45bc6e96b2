/** Every fixed delay, in milliseconds. Each stands where there is no fact to wait for, or bounds such a wait. */
export const delays = {
  /** The most between two looks at a fact that sends no news. */
  longestPause: 50,
  /** After PMIX_TIMEOUT, lets the launcher's own time-out come first, which also clears its state. */
  launcherTimeout: 500,
  /** Results that follow each other closely give way to timers and I/O this often. */
  resultSlice: 2,
  /** How long to sleep on the spot for a quick call's result. A much shorter timer costs the kernel more. */
  quickResult: 1,
  /** How long a query and a handler's registration wait for each other. A tool's may go to a server that is stuck. */
  answerTurn: 5000,
  /** When an answer that PRRTE 3 may have left unsent is pushed out, and when one that it may have lost is asked for. */
  lostAnswer: { push: 1000, repeat: 4000 },
  /** ldd, or a launcher that prints its version, ends at once unless a file server hangs. */
  shortCommand: 10_000,

  // Deaths.
  /** Between looks at calls that have stalled, which so costs quick ones nothing. */
  stallPatrol: 500,
  /** A process may end as soon as it has done its part of a call, with the answer still on its way here. */
  answerAfterDeath: 1000,
  /** Launchers do not send every death, so a long wait asks for the process table: first, and at most. */
  deathPoll: { first: 500, last: 2000 },
  /** How long the launcher has for that table, before the wait goes on without it. */
  lookoutAnswer: 5000,
  /** How long a fence's success waits to hear whether a neighbour, whose thread may have gone, got a failure. */
  neighboursAnswer: 1000,
  /** How long a launcher may take to know of the death that made a collective fail. */
  diagnosis: 3000,

  // Clients.
  /** An event is lost on a process that does not listen yet, so a bootstrap repeats its own: first, and at most. */
  bootstrapRepeat: { first: 10, last: 1000 },
  /** A bootstrap that has not formed by then asks whether the launcher has groups at all, and who leads. */
  bootstrapProbe: 300,
  /** A leader that has waited this long leaves word of that. Quicker bootstraps so cost no event. */
  leaderWord: 20,
  /** How long a group call that takes its turn holds up the later ones. */
  groupTurn: 1000,
  /** How long a leader tells latecomers why their bootstrap failed. */
  bootstrapFailure: 10_000,
  /** How long a fetch from another node gives way to one of another job, whose process may have died in it. */
  otherFetch: 1000,
  /** How long an allgather waits for a member to restore its value, before it says that their calls differ. */
  restoredCommit: 10_000,
  /** A member on this node that has not begun by then is taken for one in C. */
  lateNeighbour: 30_000,
  /** Slurm never answers for a node whose tasks have all ended, so silence is the only sign of that. */
  slurmSilence: 5000,
  /** How far apart the ranks of a step may begin and still find each other, and the wait that proves more. */
  slurmStart: { spread: 10_000, patience: 12_000 },
  /** How long a spawn's result waits for the lookups that were made for it to end. */
  spawnLookups: 2000,
  /** PRRTE lists a job's sets a moment before it gives libpmix the job. */
  jobData: 1300,
  /** The most that processes pause after they have claimed one key at once, so that one comes first next time. */
  contestedClaim: 50,
  /** A block that does not listen yet loses the request for a coupling, so it is repeated. */
  couplingRepeat: 200,

  // Links.
  /** How long a thread spins for a frame that is due on UCX before it goes to sleep. */
  spin: 0.05,
  /** How long one of a node's addresses is tried alone. */
  nextInterface: 250,
  /** How long a node has to accept a connection. */
  linkConnect: 30_000,
  /** After this much silence, the kernel asks whether the other node is still there. */
  linkProbe: 10_000,
  /** A link whose first message on UCX takes longer stays on its socket. */
  ucxTrial: 10_000,
  /** How long an exit waits for the kernel to send the last frames. */
  lastFrames: 1000,
  /** How long leaders that have found each other wait for the end of their group. */
  leadersDestruct: 3000,
  /** The most between two looks for a new address of a member that has not answered at its last one. */
  addressPoll: 500,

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

  /** How long a process that shows no sign of it yet may still turn into a launcher. */
  launcherExec: 1000,
  /** The least time over which CPU use is measured. Linux counts it in hundredths of a second. */
  cpuSample: 250,
  /** How long a rank waits in a call before it shows that to tools. Quicker calls so cost nothing. */
  callNotice: 500,
  /** How long a tracer has for one rank, and how long it waits for another tracer to let go. */
  tracer: { run: 20_000, turn: 3000 },
  /** How long a tool's daemons have to call back, and how often the tool asks meanwhile whether they still run. */
  daemon: { call: 15_000, check: 1000 },
  /** How often a daemon looks at its ranks and says that it is at work, and how long it may fail to. */
  daemonBeat: { every: 250, atLeast: 10_000 },
  /** Between SIGTERM and SIGKILL for a debugger's daemon whose tool has gone. */
  daemonGrace: 2000,

  // The host.
  /** How long ranks may stay connected after a peer has gone without ever initialising. */
  absentPeer: 2000,
  /** How long a rank's children may go on writing after it has gone, under the host or the harness. */
  lateOutput: 1000,
  /** How much longer those get that read from a pipe, such as `tee` or `sort`. */
  lateFilter: 10_000,
  /** How long the host waits for a tool that is far behind the output, or that is behind at the host's end. */
  slowTool: 1000,
  /** A client can leave libpmix unable to finalize, and the host's process is about to end anyway. */
  hostFinalize: 3000,
  /** How long a LocalHost's process may take to stop before it is killed. */
  hostStop: 10_000,
  /** The janitor's shell reads a byte at a time, so it gets a long list of ranks at most this often. */
  janitorUpdate: 100,
  /** How long the ranks of a host that was killed get to notice and report that. */
  orphanedRanks: 3000,
  /** How long a failed PMI-1 bridge waits for the launcher or its peers before it exits, which ends the job too. */
  bridgeFailure: 2000,

  // The harness.
  /** How long a launcher gets to take a job, however short the job's own limit. */
  leastLaunch: 10_000,
  /** How long a launcher gets to notice that the ranks have been killed, and to forget their job. */
  killNotice: 3000,
  /** A rank that takes longer to say what it is doing has a blocked thread. */
  rankState: 2000,
  /** How long a job that has run out of time is kept for its native stacks. */
  rankTrace: 5000,

  // The command.
  /** How long a server has for an answer: any, one that can be guessed instead, and that to a detach. */
  commandAnswer: { needed: 30_000, optional: 2000, detach: 2000 },
  /** How long a line without its end is held back. A prompt has to show. */
  unfinishedLine: 200,
  /** After the grace period, how long a reader that takes no output can keep a signalled `pmix run` alive. */
  stalledReader: 10_000,
  /** How long something that is still waiting may keep a finished command alive. */
  commandExit: 200,
} as const;
