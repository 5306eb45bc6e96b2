// `pmix hold`: the user's own mpirun line, with its job waiting for a debugger.
import { parseArgs } from 'node:util';
import { trySignal } from '../base/signals.js';
import { Tool } from '../tool/tool.js';
import { inPlainWords, printHelp } from './attach.js';
import { printable, table } from './print.js';
import { onSignal } from './signals.js';
import { UsageError } from './usage.js';

const usage = `Usage: pmix hold [--on-exec] mpirun ARGUMENTS...

Runs a line of prterun or Open MPI 5's mpirun with every rank held in MPI_Init or PMIx_Init, and lists the ranks on
standard error. Attach a debugger, and then run \`pmix release\`. The input, output and exit status are the launcher's.

  --on-exec         hold each rank before its first instruction, which works for any program

Examples:
  pmix hold mpirun -n 4 ./a.out
  pmix hold --on-exec prterun --host n1,n2 ./a.out`;

const options = { 'on-exec': { type: 'boolean' }, help: { type: 'boolean', short: 'h' } } as const;

async function hold([command, ...args]: string[], onExec: boolean | undefined): Promise<number> {
  const early = new AbortController();
  let pid: number | undefined = undefined;
  // A terminal signals the launcher by itself.
  process.on('SIGINT', () => {});
  for (const signal of ['SIGTERM', 'SIGHUP'] as const)
    onSignal(signal, () =>
      pid ? trySignal(pid, signal) : early.abort(new Error(`${signal} has ended the launch.`)),
    );
  const [launcher, stop] = [{ command: command!, args }, { PMIX_DEBUG_STOP_ON_EXEC: onExec }];
  const { tool, job } = await Tool.launch(launcher, stop, { signal: early.signal });
  pid = tool.server!.pid;
  try {
    await job.held();
    const rows = (await tool.processes(job)).map(({ rank, pid, host }) => [rank, pid, host]);
    console.error(table([['RANK', 'PID', 'HOST'], ...rows]));
    console.error(`${printable(job.nspace)} is held. To let it go on: pmix release --pid ${pid}`);
  } catch (error) {
    console.error(`pmix hold: ${printable((inPlainWords(error) as Error).message)}`);
  } finally {
    await tool.detach();
  }
  return (await job.wait()).status;
}

export async function main(args: string[]): Promise<number> {
  const { tokens } = parseArgs({ args, options, strict: false, tokens: true });
  const start = tokens.find(({ kind }) => kind === 'positional')?.index ?? args.length;
  const { values } = parseArgs({ args: args.slice(0, start), options });
  if (values.help) return printHelp(usage);
  if (start === args.length) throw new UsageError("name the launcher's line, such as mpirun -n 4 ./a.out.");
  return hold(args.slice(start), values['on-exec']).catch((error: unknown) =>
    Promise.reject(inPlainWords(error)),
  );
}
