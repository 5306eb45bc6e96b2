// An ocean under ice: two jobs, launched apart, join and solve one heat equation. Under a common PRRTE:
//   prun -n 3 node heat.js ocean & prun -n 2 node heat.js ice
// With no launcher in common they meet through a file:
//   srun --mpi=pmix -n 3 node heat.js ocean meeting & srun --mpi=pmix -n 2 node heat.js ice meeting
import { hash } from 'node:crypto';
import { Session } from 'pmix/session';

const [width, rowsOfEach, steps] = [64, 24, 200];
const [name, file] = process.argv.slice(2);
if (name !== 'ocean' && name !== 'ice') throw new Error('Usage: heat.js ocean|ice [FILE]');
const isOcean = name === 'ocean';
const diffusivity = isOcean ? 0.2 : 0.05;

await using session = await Session.init();
await using model = await session.communicator(await session.group('mpi://WORLD'), name);
await using joined = await (file === undefined
  ? model.join('heat', { leaders: 2 })
  : model[isOcean ? 'accept' : 'connect']({ file }));
// From the sea floor up, so that neighbouring strips have neighbouring ranks.
await using column = await joined.split(0, isOcean ? 0 : 1);
const { rank, size } = column;

// Each process has a strip of its model's rows, and a halo row on either side. The edges stay at 0 degrees.
const firstRowOf = (owner: number) => Math.floor((owner * rowsOfEach) / model.size);
const rows = firstRowOf(model.rank + 1) - firstRowOf(model.rank);
let [field, next] = [new Float64Array((rows + 2) * width), new Float64Array((rows + 2) * width)];
const row = (index: number) => field.subarray(index * width, (index + 1) * width);
for (let index = 1; index <= rows; index++) row(index).fill(isOcean ? 4 : -20, 1, width - 1);

for (let step = 0; step < steps; step++) {
  await Promise.all([
    rank > 0 && column.sendrecv(row(1), rank - 1, { source: rank - 1, into: row(0) }),
    rank < size - 1 && column.sendrecv(row(rows), rank + 1, { source: rank + 1, into: row(rows + 1) }),
  ]);
  for (let index = 1; index <= rows; index++) {
    for (let at = index * width + 1; at < (index + 1) * width - 1; at++) {
      const around = field[at - width]! + field[at + width]! + field[at - 1]! + field[at + 1]!;
      next[at] = field[at]! + diffusivity * (around - 4 * field[at]!);
    }
  }
  [field, next] = [next, field];
}

const strip = field.subarray(width, (rows + 1) * width);
const coldest = await column.reduce(Math.min(...strip), 'min');
const strips = await column.gather(strip);
if (strips) {
  const whole = Buffer.concat(strips.map(({ buffer }) => new Uint8Array(buffer)));
  console.log(`${size} processes: coldest ${coldest}, field ${hash('sha256', whole)}`);
}
