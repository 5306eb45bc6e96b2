// The allgather of a job on one node: each rank leaves its value in shared memory, and one fence follows. Through the
// server it takes a commit and a get for each pair of ranks.
import { native, type WireInfo, type WireValue } from '../binding/addon.js';
import type { Neighbourhood } from '../role/neighbours.js';
import { sizeOnWire } from '../runtime/message-size.js';
import type { Sheet } from './sheet.js';

/** A slot has the number of the fence that follows, and then a note, or a zero for one that does not fit. */
const slotBytes = 16 * 1024;
const numberBytes = Int32Array.BYTES_PER_ELEMENT;
const slotCells = slotBytes / numberBytes;

/** Undefined if it does not fit. */
export function noteOf(key: string, value: WireValue): Uint8Array | undefined {
  const note = sizeOnWire(value) < slotBytes ? native.makeNote([key, 0, value]) : undefined;
  return note && numberBytes + note.length <= slotBytes ? note : undefined;
}

/**
 * Fences use the two halves in turn. Nobody can be two ahead of a reader, because the one in between needs that reader.
 * A fence that has failed keeps its number, so its notes are written over.
 */
export class Board {
  readonly #cells: Int32Array | undefined;

  constructor(
    private readonly job: Neighbourhood,
    private readonly rank: number,
  ) {
    this.#cells = job.share('board', 2 * slotCells);
  }

  /**
   * For the fence that `sheet` has just entered. After that fence the result gives each rank's note, or null for one
   * that is in another call. It gives undefined on all ranks if they have to go through the server.
   */
  post(sheet: Sheet, note: Uint8Array | undefined): () => Array<WireInfo | null> | undefined {
    if (!this.#cells || !sheet.isShared) {
      sheet.stopMarking();
      return () => undefined;
    }
    const number = sheet.next;
    const halfCells = this.job.size * slotCells;
    const half = this.#cells.subarray((number % 2) * halfCells).subarray(0, halfCells);
    const slots = new Uint8Array(half.buffer, half.byteOffset + numberBytes, half.byteLength - numberBytes);
    slots.set(note ?? [0], this.rank * slotBytes);
    half[this.rank * slotCells] = number;
    return () => {
      const notes = native.readNotes(slots, slotBytes);
      const hasPosted = (rank: number) => half[rank * slotCells] === number;
      // A rank that is out of sight may have no board.
      const needsServer = notes.some((one, rank) => (hasPosted(rank) ? !one : !sheet.isAllInSight()));
      return needsServer ? undefined : notes.map((one, rank) => (hasPosted(rank) ? one : null));
    };
  }
}
