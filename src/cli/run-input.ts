// Passes standard input on to a job.
import { isatty } from 'node:tty';
import { statusOf } from '../base/procfs.js';
import { poll } from '../base/timers.js';
import type { HostJob } from '../host/job.js';

/** Reading a terminal from the background would stop this process. */
function mayRead(): boolean {
  if (!isatty(0)) return true;
  const { group, foreground } = statusOf(process.pid) ?? {};
  return foreground === group || foreground === -1;
}

export function passInputOn(input: NodeJS.ReadStream, job: HostJob): void {
  let written = Promise.resolve();
  let turn = 0;
  const readWhenAllowed = async () => {
    const own = ++turn;
    input.pause();
    await written;
    await poll(() => own !== turn || mayRead(), Infinity, false);
    if (own !== turn) return;
    if (job.ranks.some(({ stdin }) => stdin?.writable)) input.resume();
    else input.destroy();
  };
  const write = (data: Uint8Array) => (written = written.then(() => job.writeInput(data)));
  void readWhenAllowed();
  input.on('data', (data: Buffer) => {
    void write(data);
    void readWhenAllowed();
  });
  // An input that cannot be read has ended.
  for (const event of ['end', 'error']) input.on(event, () => void write(new Uint8Array()));
  // After a stop, `bg` may have taken the terminal away.
  process.on('SIGCONT', () => void readWhenAllowed());
}
