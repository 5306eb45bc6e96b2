/** Every fixed delay, in milliseconds. Each stands where there is no fact to wait for, or bounds such a wait. */
export const delays = {
  // The host.
  /** How long ranks may stay connected after a peer has gone without ever initialising. */
  absentPeer: 2000,
  /** How long a rank's children may go on writing after it has gone, under the host or the harness. */
  lateOutput: 1000,
  /** How long a rank that handles an ending signal holds up the next, all of them together, and its children. */
  signalTurn: { each: 250, all: 2000, children: 100 },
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
