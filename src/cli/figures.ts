// What `pmix ps` and `pmix top` share: looking at the ranks again and again, and showing what they use.
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../base/errors.js';
import { show } from '../base/show.js';
import { isInEndState } from '../role/inspect.js';
import { serverGone } from '../tool/connection.js';
import type { Observer, ProcessUsage } from '../tool/observer.js';
import { Tool } from '../tool/tool.js';
import { chosenJob, patience, type ServerChoice } from './attach.js';
import { printable, type Cell } from './print.js';
import { UsageError } from './usage.js';

export const percent = (cpu: number | null): Cell => cpu?.toFixed(0);

/** In powers of 1024, as top has them. */
export function size(bytes: number | null): Cell {
  if (bytes === null) return null;
  return bytes < 2 ** 30 ? `${Math.round(bytes / 2 ** 20)}M` : `${(bytes / 2 ** 30).toFixed(1)}G`;
}

export function parseInterval(text: string): number {
  const seconds = Number(text);
  if (seconds >= 0.1 && seconds <= 86_400) return seconds * 1000;
  throw new UsageError(`--interval takes seconds from 0.1 to 86400; got ${show(text)}.`);
}

export const usageOfChoice = (observer: Observer, choice: ServerChoice): Promise<ProcessUsage[]> =>
  observer.usage(chosenJob(observer, choice), patience());

export function reportUnreached({ unreached }: Observer): void {
  if (unreached) console.error(`pmix: Some nodes are out of reach. ${printable(unreached)}`);
}

/** Shows the ranks until the launcher or the chosen job ends, or `present` resolves to false. */
export async function watchUsage(
  observer: Observer,
  choice: ServerChoice,
  interval: number,
  present: (rows: ProcessUsage[]) => Promise<boolean>,
): Promise<void> {
  const gone = new AbortController();
  const ended = observer instanceof Tool ? observer.wait().finally(() => gone.abort()) : undefined;
  ended?.catch(() => {});
  const endsWithRanks = !observer.server || chosenJob(observer, choice) !== undefined;
  let [isFirst, reported] = [true, undefined as string | undefined];
  do {
    try {
      const rows = await usageOfChoice(observer, choice);
      const isOver = endsWithRanks && rows.every(isInEndState);
      if ((isOver && rows.length === 0 && !isFirst) || !(await present(rows)) || isOver) return;
    } catch (error) {
      if (
        !isFirst &&
        (hasCode(error, 'PMIX_ERR_NOT_FOUND') || (!observer.server && hasCode(error, ...serverGone)))
      )
        return;
      if (observer.server && hasCode(error, ...serverGone)) return void (await ended);
      throw error;
    }
    if (reported !== (reported = observer.unreached)) reportUnreached(observer);
    isFirst = false;
  } while (await sleep(interval, true, { signal: gone.signal }).catch(() => false));
  await ended;
}
