// Drives UCX from this thread: by spinning for a moment when an answer is due, and otherwise asleep on its descriptor.
import { randomInt } from 'node:crypto';
import { BriefWaits } from '../base/brief-waits.js';
import { delays } from '../base/delays.js';
import { viewOf } from './frame.js';
import type { Driver, Reach, Ucx } from './ucx-addon.js';
import { UcxWire, type Drive } from './ucx-wire.js';

/** As `Record` and `News` in native/ucx/engine.h. */
const recordBytes = 16;
const news = { frame: 0, done: 1 };

export class UcxEngine implements Drive {
  readonly driver: Driver;
  readonly outboxView: DataView;
  readonly #inboxView: DataView;
  readonly #wires = new Map<number, UcxWire>();
  readonly #waits = new BriefWaits(
    () => this.#poll(delays.spin * 1000),
    () => this.#rest(),
  );
  #retry: NodeJS.Timeout | undefined;
  #pause = 0;
  #isPolling = false;
  #isStopped = false;

  constructor({ Driver }: Ucx) {
    this.driver = new Driver(() => {
      this.#waits.sliceHasTime();
      this.#poll(0);
    });
    this.outboxView = viewOf(this.driver.outbox);
    this.#inboxView = viewOf(this.driver.inbox);
  }

  open(reach: Reach): UcxWire {
    const id = randomInt(1, 2 ** 48);
    const wire = new UcxWire(this, id, this.driver.open(id, reach));
    this.#wires.set(id, wire);
    return wire;
  }

  expectSoon(): void {
    if (this.#wires.size > 0) this.#waits.expectSoon();
  }

  keepGoing(): void {
    this.#waits.sliceHasTime();
    this.#waits.expectSoon();
  }

  drain(): void {
    this.#waits.sliceHasTime();
    // A bound, since other peers may never stop sending.
    for (let pass = 0; pass < 1000 && this.#poll(0); pass++);
  }

  forget(id: number): void {
    this.#wires.delete(id);
    this.driver.close(id);
  }

  stop(): void {
    for (const wire of this.#wires.values()) wire.close();
    this.#isStopped = true;
    clearTimeout(this.#retry);
    this.driver.stop();
  }

  /** Returns whether anything has happened. */
  #poll(microseconds: number): boolean {
    if (this.#isStopped || this.#isPolling) return false;
    const used = this.driver.poll(microseconds);
    if (used < 0) return false;
    this.#pause = 0;
    this.#isPolling = true;
    const view = this.#inboxView;
    for (let at = 0; at < used;) {
      const wire = this.#wires.get(view.getFloat64(at, true));
      const kind = view.getUint32(at + 8, true);
      const value = view.getUint32(at + 12, true);
      at += recordBytes;
      try {
        if (kind === news.frame) wire?.onFrame(view, at, value);
        else if (kind === news.done) wire?.onDone(value);
        else wire?.close(new Error('UCX has lost the link'));
      } catch (error) {
        wire?.close(error);
      }
      if (kind === news.frame) at += (value + 7) & ~7;
    }
    this.#isPolling = false;
    return true;
  }

  /** UCX refuses to sleep while a peer's queue is full, and sends no news when it has room again. */
  #rest(): void {
    if (this.#poll(0)) return void this.#waits.sliceHasTime();
    // The first refusal can be for a wake-up that has been dealt with.
    if (this.#isStopped || this.driver.arm() || this.driver.arm()) return;
    clearTimeout(this.#retry);
    if (this.#pause === 0) this.#waits.sliceHasTime();
    else this.#retry = setTimeout(() => this.#rest(), this.#pause).unref();
    this.#pause = Math.min(this.#pause * 2 || 1, delays.longestPause);
  }
}
