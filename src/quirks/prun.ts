// The prun of PRRTE 3.0.13 to 4.1 exits with 0 however its job has ended (abort-status.c). What it drops is in its
// last words and in the DVM's log. `prterun --dvm` keeps the status, but crashes before 4.1.

/** Makes a DVM log why a process failed. Releases before 3.0.14, and 4.0, do so only in a debug build. */
export const logsFailures = { PRTE_MCA_errmgr_base_verbose: '5' };

export const withoutFailures = (log: string): string => log.replace(/^\[.*errmgr.*\n/gm, '');

export interface PrunTraces {
  /** The end of its standard error. */
  lastWords: string;
  /** What the DVM logged while it ran. */
  log: string;
  /** Empty if no rank has told it, so that none will tell how it ended either. */
  nspace: string;
  /** Whether the DVM ran no other prun's job meanwhile. */
  wasAlone: boolean;
}

/** The status of a job whose prun has exited with 0. It is 1 for a failure whose number PRRTE does not give. */
export function droppedStatus({ lastWords, log, nspace, wasAlone }: PrunTraces): number {
  // Its last words are lost if the job ends quickly, and the log of a shared DVM has other jobs' failures too.
  const aborter = /^prte has exited due to process rank (\d+) .* calling\s+"abort"/m.exec(lastWords)?.[1];
  const aborts = [...log.matchAll(/proc \[(.*),(\d+)\] called abort with exit code (-?\d+)/g)].filter(
    ([, job]) => (nspace ? job === nspace : wasAlone || aborter),
  );
  const abort = aborts.findLast(([, , rank]) => rank === aborter) ?? aborts[0];
  if (abort) return Number(abort[3]) & 0xff || 1;
  if (nspace) return 0;
  const ownLog = wasAlone ? log : '';
  const exit =
    /^prte detected that one or more processes[^]*Exit code:\s+(\d+)/m.exec(lastWords) ??
    /exited with non-zero status (\d+)/.exec(ownLog);
  if (exit) return Number(exit[1]);
  const complains = /^prte (has exited|noticed|was unable)|\] PMIx_Spawn failed/m.test(lastWords);
  return complains || ownLog.includes('aborted by signal') ? 1 : 0;
}
