// What travels on a link: frames of a fixed head and perhaps a body. Only `channel` and `size` mean anything here.

export interface Head {
  /** Whose frame it is. 0 is the link's own. */
  channel: number;
  type: number;
  format: number;
  source: number;
  tag: number;
  ticket: number;
  /** The length of the body, if there is one. */
  size: number;
}

/** Where a body goes. */
export interface Arrival {
  /** Exactly as long as the body. */
  bytes: Uint8Array;
  complete(): void;
}

/** Takes each frame in order. For one with a body it says where that goes, or has it dropped by saying nothing. */
export type Reader = (head: Head, hasBody: boolean) => Arrival | undefined;

/** Undefined once a frame is out of this process's hands, or else resolves when it is or never will be. */
export type Sent = Promise<void> | undefined;

/** One way to carry frames. */
export interface Wire {
  readonly transport: 'tcp' | 'ucx';
  send(head: Head, body?: Uint8Array): Sent;
  /** Hands over the frames that have come so far, and all later ones. */
  start(read: Reader, onEnd: (cause?: unknown) => void): void;
}

export const headBytes = 32;

export const viewOf = (bytes: Uint8Array): DataView =>
  new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);

export function writeHead(to: DataView, head: Head, hasBody: boolean): void {
  to.setFloat64(0, head.channel, true);
  to.setFloat64(8, head.size, true);
  to.setUint32(16, head.source, true);
  to.setUint32(20, head.tag, true);
  to.setUint32(24, head.ticket, true);
  to.setUint8(28, head.type);
  to.setUint8(29, head.format);
  to.setUint8(30, hasBody ? 1 : 0);
}

export const readHead = (from: DataView, at: number): Head => ({
  channel: from.getFloat64(at, true),
  type: from.getUint8(at + 28),
  format: from.getUint8(at + 29),
  source: from.getUint32(at + 16, true),
  tag: from.getUint32(at + 20, true),
  ticket: from.getUint32(at + 24, true),
  size: from.getFloat64(at + 8, true),
});

export const hasBodyAt = (from: DataView, at: number): boolean => from.getUint8(at + 30) === 1;

/** Memory that nothing else shares, and that need not be cleared first. */
export const allocate = (size: number): Uint8Array => Buffer.allocUnsafeSlow(size);

export function copyOf(bytes: Uint8Array): Uint8Array {
  const copy = allocate(bytes.length);
  copy.set(bytes);
  return copy;
}

/** Gives a reader a frame that is in memory already. */
export function deliver(read: Reader, head: Head, body: Uint8Array | undefined): void {
  const arrival = read(head, body !== undefined);
  arrival?.bytes.set(body!);
  arrival?.complete();
}
