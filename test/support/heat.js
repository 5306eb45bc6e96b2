// The heat example, and a serial solver of the same problem.
import { hash } from 'node:crypto';
import { join } from 'node:path';
import { checkout } from './stack.js';

export const heat = (...args) => ({
  command: process.execPath,
  args: [join(checkout, 'build/examples/heat/heat.js'), ...args],
});

export function serialReport(processes) {
  const [width, height] = [64, 48];
  const isInside = (y, x) => y >= 0 && y < height && x > 0 && x < width - 1;
  const grid = (at) =>
    Array.from({ length: height }, (_, y) =>
      Array.from({ length: width }, (_, x) => (isInside(y, x) ? at(y, x) : 0)),
    );
  let field = grid((y) => (y < 24 ? 4 : -20));
  for (let step = 0; step < 200; step++) {
    const old = (y, x) => field[y]?.[x] ?? 0;
    field = grid((y, x) => {
      const around = old(y - 1, x) + old(y + 1, x) + old(y, x - 1) + old(y, x + 1);
      return old(y, x) + (y < 24 ? 0.2 : 0.05) * (around - 4 * old(y, x));
    });
  }
  const values = Float64Array.from(field.flat());
  return `${processes} processes: coldest ${Math.min(...values)}, field ${hash('sha256', new Uint8Array(values.buffer))}\n`;
}
