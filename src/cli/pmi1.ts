// `pmix pmi1`: runs a PMI-1 program as one rank of a PMIx job.
import { writeSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { runBridge } from '../pmi1/bridge.js';
import { formatTrace, traceVariable, wantsTrace } from '../pmi1/trace.js';
import { exitSoon } from './exit.js';
import { UsageError } from './usage.js';

const help = `Usage: pmix pmi1 [--trace] [--] PROGRAM [ARGUMENTS]

Runs an MPICH or MVAPICH program under a PMIx launcher. Give it as every rank's command:

  prterun -n 4 pmix pmi1 ./app
  srun --mpi=pmix -n 4 pmix pmi1 ./app

Signals, standard streams and the exit status pass through.

  --trace   Print every PMI-1 line on standard error, as ${traceVariable}=1 does`;

/** Opening `process.stderr` would make a pipe non-blocking, also for the child that shares it. */
function report(message: string): void {
  try {
    writeSync(2, `pmix pmi1: ${message}\n`);
  } catch {
    // The reader has gone, and the job still has to be ended.
  }
}

/** Runs the command, and exits with the program's status. */
export async function main(words: string[]): Promise<number> {
  const own = words.findIndex((word, at) => !word.startsWith('-') || words[at - 1] === '--');
  const { values } = parseArgs({
    args: own < 0 ? words : words.slice(0, own),
    options: { trace: { type: 'boolean' }, help: { type: 'boolean', short: 'h' } },
  });
  if (values.help) {
    console.log(help);
    return 0;
  }
  const [command, ...args] = own < 0 ? [] : words.slice(own);
  if (!command) throw new UsageError('Name the program to run.');
  const tracing = values.trace ?? wantsTrace(process.env);
  const main = join(import.meta.dirname, 'main.js');
  const status = await runBridge({
    command,
    args,
    bridge: [process.execPath, main, 'pmi1', ...(tracing ? ['--trace'] : []), '--'],
    report,
    trace: tracing ? (trace) => report(formatTrace(trace)) : undefined,
  });
  // After a failure a fence can still be waiting, and an end in good order would finalize.
  return status === 0 ? exitSoon(0) : process.exit(status);
}
