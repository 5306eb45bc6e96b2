// Takes the stack of a process's main thread with eu-stack or gdb.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { basename } from 'node:path';
import { text } from 'node:stream/consumers';
import { delays } from '../base/delays.js';
import { figureOf, read, statusOf } from '../base/procfs.js';
import { mayExecute, pathsToTry } from '../base/programs.js';
import { poll } from '../base/timers.js';

export interface Frame {
  name: string | undefined;
  /** The file that the code was loaded from. */
  module: string | undefined;
  /** As FILE:LINE. */
  line: string | undefined;
}

export const deepestStack = 1024;

interface Tracer {
  args: (pid: number) => string[];
  /** Matches each frame, with the groups of a `Frame`. */
  frame: RegExp;
}

/** The quicker one first. */
const tracers: Record<string, Tracer> = {
  'eu-stack': {
    args: (pid) => ['-1', '--inlines', '--module', '--source', `-n${deepestStack}`, `--pid=${pid}`],
    frame: /^#\d+ +0x\w+ *(?<name>.*?)(?: ?- (?<module>[/[].*))?$(?:\n +(?<line>.*?:\d+)(?::\d+)?$)?/gm,
  },
  gdb: {
    args: (pid) => [
      ...['--batch', '--nx', '--quiet', `--pid=${pid}`, `--eval-command=backtrace ${deepestStack}`],
      ...['auto-load off', 'width 0', 'print address off', 'print frame-arguments none'].map(
        (setting) => `--init-eval-command=set ${setting}`,
      ),
    ],
    frame:
      /^#\d+ +(?:\?\?|(?<name>.+?))(?: \((?:[^()]*=\.\.\.)?\))?(?: at (?<line>.*:\d+)| from (?<module>.*))?$/gm,
  },
};

/**
 * A tracer begins with SIGSTOP, and leaves the process stopped if it dies just then. So it runs in a session of its
 * own, where it outlives a tool that is killed, and a SIGCONT follows if it is killed itself.
 */
const guard = `trap '' HUP INT PIPE TERM
running=$1; shift
timeout -s KILL ${delays.tracer.run / 1000} "$@"
status=$?
[ $status -lt 128 ] || [ -z "$running" ] || kill -s CONT "$running"
exit $status`;

function findTracer(): [path: string, Tracer] {
  for (const [name, tracer] of Object.entries(tracers)) {
    const path = pathsToTry(name, '/', process.env['PATH']).find((one) => mayExecute(one));
    if (path) return [path, tracer];
  }
  throw new Error('Neither eu-stack nor gdb is on the PATH. Install the package elfutils, or gdb.');
}

function explainRefusal(pid: number): string {
  const other = figureOf(pid, 'TracerPid');
  if (other > 0) return `Another debugger, pid ${other}, is attached. Ask that one, or detach it.`;
  const scope = Number(read('sys/kernel/yama/ptrace_scope') ?? 0);
  const fix =
    scope > 0
      ? `kernel.yama.ptrace_scope is ${scope}. Have it set to 0: sudo sysctl kernel.yama.ptrace_scope=0`
      : 'Allow it in the seccomp or SELinux policy; in a container, with --cap-add=SYS_PTRACE.';
  return `This system forbids ptrace. ${fix}`;
}

async function runTracer(pid: number): Promise<{ frames: Frame[]; complaint: string }> {
  const [path, { args, frame }] = findTracer();
  const running = statusOf(pid)?.stopped ? '' : String(pid);
  const child = spawn('/bin/sh', ['-c', guard, 'pmix-tracer', running, path, ...args(pid)], {
    detached: true,
    // With DEBUGINFOD_URLS, the rank would wait for downloads.
    env: {
      PATH: `${process.env['PATH']}:/usr/bin:/bin`,
      LD_LIBRARY_PATH: process.env['LD_LIBRARY_PATH'],
      LC_ALL: 'C',
    },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const [[status], output, errors] = await Promise.all([
    once(child, 'exit') as Promise<[number | null]>,
    text(child.stdout),
    text(child.stderr),
  ]);
  // gdb prints the innermost frame once more when it attaches.
  const matches = output.slice(Math.max(0, output.lastIndexOf('\n#0 '))).matchAll(frame);
  const frames = Array.from(matches, ({ groups }): Frame => {
    const { name, module, line } = groups!;
    return { name: name?.replace(/@.*/, '') || undefined, module, line };
  });
  const last =
    status === 137
      ? `it was killed, or took over ${delays.tracer.run / 1000} s`
      : errors.trim().replace(/\s+/g, ' ');
  return { frames, complaint: `${basename(path)} gave no stack: ${last}` };
}

/** The innermost frame comes first. The process stands still for as long as the tracer needs. */
export async function trace(pid: number): Promise<Frame[]> {
  const isFree = () => poll(() => figureOf(pid, 'TracerPid') === 0, delays.tracer.turn);
  // A process takes one tracer at a time, and another tool may be quicker.
  for (let tries = 0; tries < 3 && (await isFree()); tries++) {
    const { frames, complaint } = await runTracer(pid);
    if (frames.length > 0) return frames;
    if (!statusOf(pid)) throw new Error('It has ended.');
    if (!/not permitted|permission denied|already traced/i.test(complaint)) throw new Error(complaint);
  }
  throw new Error(explainRefusal(pid));
}
