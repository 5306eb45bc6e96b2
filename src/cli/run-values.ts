// The numbers on the command line of `pmix run`.
import { show } from '../base/show.js';

/** Its message goes on from the option's name, which the parser adds as it was typed. */
export class BadValue extends Error {
  constructor(expected: string, got: string, where = '') {
    super(`takes ${expected}; got ${show(got)}${where}`);
  }
}

export function countOf(text: string, where?: string): number {
  if (/^0*[1-9]\d*$/.test(text)) return Number(text);
  throw new BadValue('a whole number of at least 1', text, where);
}

export function secondsOf(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text);
  throw new BadValue('seconds', text);
}

/** The largest count up to `most` that the MPI standard's triplets allow, such as `1,2:10:2`. */
export function softCount(triplets: string, most: number): number {
  const largest = triplets.split(',').map((triplet) => {
    if (!/^-?\d+(:-?\d+(:-?0*[1-9]\d*)?)?$/.test(triplet))
      throw new BadValue('triplets such as 1,2:10:2', triplets);
    const [from, to = from, step = 1] = triplet.split(':').map(Number) as [number, number?, number?];
    const [low, high] = step > 0 ? [from, to] : [to, from];
    const stride = Math.abs(step);
    const count = from + Math.floor((Math.min(high, most) - from) / stride) * stride;
    return count >= low ? count : 0;
  });
  const count = Math.max(...largest);
  if (count < 1) throw new BadValue(`a count from 1 to ${most}`, triplets);
  return count;
}
