// Sending bytes to other processes' standard input.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Deadline } from '../base/deadline.js';
import { delays } from '../base/delays.js';
import { statusTable } from '../base/generated/statuses.js';
import { encodeProcs, type ProcLike } from '../base/proc.js';
import type { WireInfo } from '../binding/addon.js';
import { libraryHas } from '../quirks/index.js';
import type { Calls } from '../runtime/calls.js';
import { waitFor } from '../runtime/waits.js';

const piecesAtOnce = 16;
/** PRRTE 3 copies each piece of input into a buffer of fixed size, without looking at its length. */
const maxInputPiece = 4096;

/** No bytes close the targets' input. */
export async function pushInput(
  calls: Calls,
  procs: ProcLike[],
  data: Uint8Array,
  info: WireInfo[],
  deadline: Deadline,
): Promise<void> {
  const targets = encodeProcs(procs);
  const count = Math.max(1, Math.ceil(data.length / maxInputPiece));
  for (let first = 0; first < count; first += piecesAtOnce) {
    const sent = Array.from({ length: Math.min(piecesAtOnce, count - first) }, (_, index) => {
      const offset = (first + index) * maxInputPiece;
      return calls.start('iofPush', [targets, data.subarray(offset, offset + maxInputPiece), info]);
    });
    let backedUp = false;
    for (const { status } of await waitFor(Promise.all(sent), deadline)) {
      if (status === statusTable.PMIX_ERR_COMM_FAILURE && libraryHas('pushReportsFailure')) continue;
      // Both mean that the bytes were taken: the first asks for a pause, and the second confirms the end.
      if (status === statusTable.PMIX_ERR_IOF_XOFF) backedUp = true;
      else if (status !== 0 && status !== statusTable.PMIX_ERR_IOF_COMPLETE) throw deadline.error(status);
    }
    if (backedUp) await sleep(delays.inputPause);
  }
}
