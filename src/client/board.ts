// The allgather of a job on one node: each rank leaves its value in shared memory, and one fence follows. Through the
// server it takes a commit and a get for each pair of ranks.
import { native, type WireInfo, type WireValue } from '../binding/addon.js';
import { typeCodes } from '../codec/types.js';
import type { Neighbourhood } from '../role/neighbours.js';
import { sizeOnWire } from '../runtime/message-size.js';
import type { Sheet } from './sheet.js';

const slotBytes = 16 * 1024;

/** Its flags are the number of the fence that follows. An empty key stands for a value that did not fit. */
type Note = WireInfo | null;

/**
 * Fences use the two halves in turn. Nobody can be two ahead of a reader, because the one in between needs that reader.
 * A fence that has failed keeps its number, so its notes are written over.
 */
export class Board {
  readonly #memory: Uint8Array | undefined;
  readonly #halfBytes: number;

  constructor(
    job: Neighbourhood,
    private readonly place: number,
  ) {
    const cells = job.share('board', (2 * slotBytes) / Int32Array.BYTES_PER_ELEMENT);
    this.#memory = cells && new Uint8Array(cells.buffer);
    this.#halfBytes = job.size * slotBytes;
  }

  /**
   * For the fence that `sheet` has just entered. After that fence the result gives all ranks' notes, or undefined on
   * all ranks if they have to go through the server.
   */
  post(sheet: Sheet, key: string, value: WireValue): () => Note[] | undefined {
    const { next: number } = sheet;
    if (!this.#memory || !sheet.isShared) {
      sheet.stopMarking();
      return () => undefined;
    }
    const half = this.#memory.subarray((number % 2) * this.#halfBytes).subarray(0, this.#halfBytes);
    const slot = half.subarray(this.place * slotBytes, (this.place + 1) * slotBytes);
    const fits = sizeOnWire(value) <= slotBytes && native.writeNote(slot, [key, number, value]);
    if (!fits) native.writeNote(slot, ['', number, [typeCodes.undefined, null]]);
    return () => {
      const notes = native.readNotes(half, slotBytes).map((note) => (note?.[1] === number ? note : null));
      const isIncomplete = notes.includes(null) && !sheet.isAllInSight();
      return isIncomplete || notes.some((note) => note?.[0] === '') ? undefined : notes;
    };
  }
}
