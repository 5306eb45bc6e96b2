// Before 7 a tool keeps its name for life, and a server learns a second late that a tool has gone. It would then
// drop the same tool's next connection. So the last connection stays open for a moment, for the next attach to
// take up again, and an attach after that waits until the server has caught up.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Proc } from '../base/proc.js';

const lingerMilliseconds = 2000;
const noticeMilliseconds = 1500;

let lingering: { uri: string; name: Proc; close: () => Promise<void>; timer: NodeJS.Timeout } | undefined;
const recentlyLeft = new Map<string, number>();

/** `close` really disconnects. `schedule` runs it in turn with other changes. */
export function linger(
  uri: string,
  name: Proc,
  close: () => Promise<void>,
  schedule: (change: () => Promise<void>) => unknown,
): void {
  lingering = {
    uri,
    name,
    close,
    timer: setTimeout(() => schedule(stopLingering), lingerMilliseconds).unref(),
  };
}

export async function stopLingering(): Promise<void> {
  const last = lingering;
  lingering = undefined;
  clearTimeout(last?.timer);
  await last?.close();
}

export const isLingering = (uri: string | undefined): boolean => uri !== undefined && lingering?.uri === uri;

export function noteLeft(uri: string): void {
  for (const [other, time] of recentlyLeft) if (time < performance.now()) recentlyLeft.delete(other);
  recentlyLeft.set(uri, performance.now() + noticeMilliseconds);
}

/** The server's name if its connection is still there; otherwise resolves when a new one can be made. */
export async function resume(uri: string): Promise<Proc | undefined> {
  if (lingering?.uri === uri) {
    const { name, timer } = lingering;
    clearTimeout(timer);
    lingering = undefined;
    return name;
  }
  const delay = (recentlyLeft.get(uri) ?? 0) - performance.now();
  return delay > 0 ? sleep(delay, undefined) : undefined;
}
