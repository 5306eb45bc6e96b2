// `pmix ps`: the process table of a running job.
import { parseArgs } from 'node:util';
import { hasCode } from '../base/errors.js';
import { show } from '../base/show.js';
import { atMost } from '../base/timers.js';
import { isInEndState, type JobInfo } from '../role/inspect.js';
import { Tool } from '../tool/tool.js';
import { chosenJob, commonOptions, patience, printHelp, serverHelp, withTool } from './attach.js';
import { exitOnClosedPipe, json, printLine, table } from './print.js';
import { drawTree, treeOf } from './ps-tree.js';
import { UsageError } from './usage.js';

const usage = `Usage: pmix ps [--tree] [--tools] [--watch [--interval SECONDS]] [--json]

Lists the processes of the jobs under a running launcher.

  --tree            as session, jobs, applications and processes
  --tools           also the attached tools, such as prun
  -w, --watch       again and again, until the launcher or the chosen job ends
  --interval N      seconds between two looks; the default is 1
  --servers         the launchers themselves
  --json            one array, or with --tree one object; with --watch, one line each time it has changed

${serverHelp}

Examples:
  pmix ps
  pmix ps --pid 4242 --tree
  pmix ps --json | jq '.[] | select(.rank == 0) | .pid'`;

const options = {
  ...commonOptions,
  tree: { type: 'boolean' },
  tools: { type: 'boolean' },
  watch: { type: 'boolean', short: 'w' },
  interval: { type: 'string', default: '1' },
  servers: { type: 'boolean' },
} as const;

type Values = ReturnType<typeof parseArgs<{ options: typeof options }>>['values'];

async function listServers(asJson: boolean | undefined): Promise<number> {
  exitOnClosedPipe();
  const servers = await Tool.discover();
  const rows = servers.map(({ pid, program, version, uri }) => [pid, program, version, uri]);
  await printLine(asJson ? json(servers) : table([['PID', 'PROGRAM', 'PMIX', 'URI'], ...rows]));
  return 0;
}

const columns = {
  NSPACE: 'nspace',
  RANK: 'rank',
  PID: 'pid',
  HOST: 'host',
  STATE: 'state',
  EXIT: 'exitCode',
  EXECUTABLE: 'executable',
} as const;

const serverGone = ['PMIX_ERR_LOST_CONNECTION', 'PMIX_ERR_UNREACH', 'PMIX_ERR_COMM_FAILURE'] as const;

async function chosenJobs(tool: Tool, values: Values): Promise<JobInfo[]> {
  const nspace = chosenJob(tool, values);
  return nspace === undefined
    ? (await tool.jobs(patience())).filter(({ kind }) => kind === 'application' || values.tools)
    : [{ nspace, kind: 'application' as const, processes: await tool.processes(nspace, patience()) }];
}

async function present(tool: Tool, jobs: JobInfo[], values: Values): Promise<string> {
  if (values.tree) {
    const tree = await treeOf(tool, jobs);
    return values.json ? json(tree) : drawTree(tree);
  }
  const rows = jobs.flatMap(({ kind, processes }) =>
    processes.map((row) => ({ ...row, ...(values.tools && { kind }) })),
  );
  if (values.json) return json(rows);
  const shown = { ...(values.tools && { KIND: 'kind' as const }), ...columns };
  return table([Object.keys(shown), ...rows.map((row) => Object.values(shown).map((field) => row[field]))]);
}

async function watch(tool: Tool, values: Values, seconds: number): Promise<void> {
  const ended = tool.wait().then(() => true);
  ended.catch(() => {});
  const redraws = process.stdout.isTTY && !values.json;
  let shown: string | undefined;
  do {
    let jobs: JobInfo[], view: string;
    try {
      jobs = await chosenJobs(tool, values);
      view = await present(tool, jobs, values);
    } catch (error) {
      if (shown !== undefined && hasCode(error, 'PMIX_ERR_NOT_FOUND')) return;
      if (hasCode(error, ...serverGone, 'PMIX_ERR_INIT')) return void (await ended);
      throw error;
    }
    const gap = redraws ? '\x1b[H\x1b[2J' : shown === undefined || values.json ? '' : '\n';
    if (view !== shown) await printLine(gap + (shown = view));
    if (chosenJob(tool, values) !== undefined && jobs[0]!.processes.every(isInEndState)) return;
  } while (!(await atMost(seconds * 1000, ended)));
}

export async function main(args: string[]): Promise<number> {
  const { values } = parseArgs({ args, options });
  if (values.help) return printHelp(usage);
  if (values.servers) return listServers(values.json);
  const seconds = Number(values.interval);
  if (!(seconds >= 0.1 && seconds <= 86_400)) {
    throw new UsageError(`--interval takes seconds from 0.1 to 86400; got ${show(values.interval)}.`);
  }
  return withTool(values, async (tool) =>
    values.watch
      ? watch(tool, values, seconds)
      : printLine(await present(tool, await chosenJobs(tool, values), values)),
  );
}
