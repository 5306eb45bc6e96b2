/** Messages that wait for their reader, or readers for their message. */
export class Inbox {
  readonly #messages: unknown[] = [];
  readonly #readers: Array<{ resolve: (message: unknown) => void; reject: (error: Error) => void }> = [];
  #closed: Error | undefined;

  get awaited(): boolean {
    return this.#readers.length > 0;
  }

  push(message: unknown): void {
    const reader = this.#readers.shift();
    if (reader) reader.resolve(message);
    else this.#messages.push(message);
  }

  /** Those who find no message get `reason` from now on. */
  close(reason: Error): void {
    this.#closed ??= reason;
    for (const { reject } of this.#readers.splice(0)) reject(reason);
  }

  async next(): Promise<unknown> {
    if (this.#messages.length > 0) return this.#messages.shift();
    if (this.#closed) throw this.#closed;
    return new Promise((resolve, reject) => this.#readers.push({ resolve, reject }));
  }
}
