// The processors that this process may run on, as Linux groups them.
import { readdirSync, readFileSync } from 'node:fs';
import { attempt, read } from './procfs.js';

export type Level = 'hwthread' | 'core' | 'l1cache' | 'l2cache' | 'l3cache' | 'numa' | 'package' | 'node';

/** From a list such as `0,4-7`. */
export const numbersIn = (list: string): number[] =>
  Array.from(list.matchAll(/(\d+)(?:-(\d+))?/g)).flatMap(([, from, to = from]) =>
    Array.from({ length: Number(to) - Number(from) + 1 }, (_, index) => Number(from) + index),
  );

export const allowedProcessors = (): number[] =>
  numbersIn(/^Cpus_allowed_list:(.*)/m.exec(read('self/status')!)![1]!);

/** A name that the processors of one core, cache and so on have in common. */
export function partOf(processor: number, level: Level): string {
  const folder = `/sys/devices/system/cpu/cpu${processor}`;
  const fact = (path: string) => attempt(() => readFileSync(`${folder}/${path}`, 'utf8').trim());
  const entries = (path: string) => attempt(() => readdirSync(`${folder}/${path}`)) ?? [];
  if (level === 'node') return '';
  if (level === 'hwthread') return String(processor);
  if (level === 'core') return fact('topology/thread_siblings_list') ?? String(processor);
  if (level === 'package') return fact('topology/core_siblings_list') ?? '';
  if (level === 'numa') return entries('.').find((name) => /^node\d+$/.test(name)) ?? '';
  const cache = entries('cache').find((name) => fact(`cache/${name}/level`) === level[1]);
  return (
    fact(`cache/${cache}/shared_cpu_list`) ?? partOf(processor, level === 'l3cache' ? 'package' : 'core')
  );
}
