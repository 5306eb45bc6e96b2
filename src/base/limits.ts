// Which limit stands behind an error of the system.
import { read } from './procfs.js';

const raiseProcesses =
  "Raise the limit on processes and threads: ulimit -u, or the control group's pids.max.";

/** From the text of a process's `limits` file, by a name such as `open files`. */
export const softLimitIn = (limits: string, name: string): number =>
  Number(new RegExp(`^Max ${name} +(\\d+)`, 'm').exec(limits)?.[1] ?? Infinity);

export const addressSpaceLimit = (): number => softLimitIn(read('self/limits') ?? '', 'address space');

/** Each thread also takes address space for its stack. */
export const describeLackOfThreads = (): string =>
  `No more threads can be started. ${raiseProcesses}${addressSpaceLimit() < Infinity ? ' Or raise ulimit -v.' : ''}`;

const advice: Record<string, string> = {
  EMFILE: 'Raise the hard limit on open files, ulimit -Hn.',
  ENFILE: "The system's limit on open files, fs.file-max, is reached.",
  EAGAIN: raiseProcesses,
  ENOMEM: "Raise the limit on memory: ulimit -v, or the control group's memory.max.",
  E2BIG: 'An argument or variable can have 128 KiB, and all of them a quarter of the stack, ulimit -s.',
  ENOSPC: 'The file system is full, or has no inode left.',
  EDQUOT: 'The quota on the file system is used up.',
};

/** The error's message, with the limit if it is one. */
export function describeShortage(error: unknown): string {
  const { message, code = '' } = error as NodeJS.ErrnoException;
  return Object.hasOwn(advice, code) ? `${message}. ${advice[code]}` : message;
}
