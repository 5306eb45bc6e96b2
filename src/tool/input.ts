// Sending bytes to other processes' standard input.
import { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { statusTable } from '../base/generated/statuses.js';
import type { WireInfo, WireProc } from '../binding/addon.js';
import { statusOfPush } from '../compat/tool-library.js';
import { maxInputPiece } from '../compat/tool-prrte.js';
import { start, unwrap, waitFor, type Wait } from '../runtime/calls.js';

const piecesAtOnce = 16;
const pauseMilliseconds = 20;

/** No bytes close the targets' input. */
export async function pushInput(
  targets: WireProc[],
  data: Uint8Array,
  info: WireInfo[],
  wait: Wait,
): Promise<void> {
  const count = Math.max(1, Math.ceil(data.length / maxInputPiece));
  for (let first = 0; first < count; first += piecesAtOnce) {
    const sent = Array.from({ length: Math.min(piecesAtOnce, count - first) }, (_, index) => {
      const offset = (first + index) * maxInputPiece;
      return start('iofPush', [targets, data.subarray(offset, offset + maxInputPiece), info]);
    });
    let backedUp = false;
    for (const { status, payload } of await waitFor(Promise.all(sent), wait)) {
      const outcome = { status: statusOfPush(status), payload };
      // Both mean that the bytes were taken: the first asks for a pause, and the second confirms the end.
      if (outcome.status === statusTable.PMIX_ERR_IOF_XOFF) backedUp = true;
      else if (outcome.status !== statusTable.PMIX_ERR_IOF_COMPLETE) unwrap(outcome, wait.operation);
    }
    if (backedUp) await sleep(pauseMilliseconds);
  }
}

export function inputStream(push: (data: Uint8Array) => Promise<void>): Writable {
  return new Writable({
    write(chunk: Buffer, _, done) {
      if (chunk.length === 0) return done();
      push(chunk).then(() => done(), done);
    },
    final(done) {
      push(new Uint8Array()).then(() => done(), done);
    },
  });
}
