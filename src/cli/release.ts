// `pmix release`: lets a job go on that waits for a debugger.
import { parseArgs } from 'node:util';
import { chosenProcs, commonOptions, patience, printHelp, serverHelp, withTool } from './attach.js';
import { json, printLine } from './print.js';

const usage = `Usage: pmix release [--json]

Lets a job go on that \`pmix hold\` has started, or a launcher with --runtime-options stop-in-init or stop-on-exec.

  --json            the job, as { nspace }

${serverHelp}

Examples:
  pmix release
  pmix release --pid 4242`;

export async function main(args: string[]): Promise<number> {
  const { values } = parseArgs({ args, options: commonOptions });
  if (values.help) return printHelp(usage);
  return withTool(values, async (tool) => {
    const [chosen] = await chosenProcs(tool, values, undefined, false);
    const job = await tool.job(chosen, patience());
    await job.release(patience());
    if (values.json) await printLine(json({ nspace: job.nspace }));
  });
}
