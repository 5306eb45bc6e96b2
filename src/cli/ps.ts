// `pmix ps`: the process table of a running job.
import { parseArgs } from 'node:util';
import { jobsOf } from '../base/proc.js';
import type { Observer, ProcessUsage } from '../tool/observer.js';
import { Tool } from '../tool/tool.js';
import { chosenJob, commonOptions, launcherHelp, patience, printHelp, withObserver } from './attach.js';
import { exitOnClosedPipe, json, printLine, table } from './print.js';
import { drawTree, treeOf, type JobUsage } from './ps-tree.js';
import { parseInterval, percent, reportUnreached, size, usageOfChoice, watchUsage } from './figures.js';

const usage = `Usage: pmix ps [--tree] [--tools] [--watch [--interval SECONDS]] [--json]

Lists the processes of the jobs under a running launcher, with their CPU (in percent of one core) and memory.

  --tree            as session, jobs, applications and processes
  --tools           also the attached tools, such as prun
  -w, --watch       again and again, until the launcher or the chosen job ends
  --interval N      seconds between two looks; the default is 1
  --servers         the launchers themselves
  --json            one array, or with --tree one object; with --watch, one line each time a state has changed

${launcherHelp}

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

async function jobsWith(rows: ProcessUsage[], observer: Observer, values: Values): Promise<JobUsage[]> {
  const applications = jobsOf(rows).map((nspace): JobUsage => {
    return { nspace, kind: 'application', processes: rows.filter((row) => row.nspace === nspace) };
  });
  if (!values.tools || chosenJob(observer, values) !== undefined) return applications;
  const tools = (await observer.jobs(patience())).filter(({ kind }) => kind === 'tool');
  const unmeasured = tools.map((job) => ({
    ...job,
    processes: job.processes.map((row) => ({ ...row, cpu: null, rss: null })),
  }));
  return [...applications, ...unmeasured];
}

async function present(observer: Observer, jobs: JobUsage[], values: Values): Promise<string> {
  if (values.tree) {
    const tree = await treeOf(observer, jobs);
    return values.json ? json(tree) : drawTree(tree);
  }
  const rows = jobs.flatMap(({ kind, processes }) =>
    processes.map((row) => ({ ...row, ...(values.tools && { kind }) })),
  );
  if (values.json) return json(rows);
  const cells = [
    ['KIND', 'NSPACE', 'RANK', 'PID', 'HOST', 'STATE', 'EXIT', 'CPU', 'RSS', 'EXECUTABLE'],
    ...rows.map((row) => {
      const { kind, nspace, rank, pid, host, state, exitCode, executable } = row;
      return [kind, nspace, rank, pid, host, state, exitCode, percent(row.cpu), size(row.rss), executable];
    }),
  ];
  return table(values.tools ? cells : cells.map((row) => row.slice(1)));
}

function watch(observer: Observer, values: Values, interval: number): Promise<void> {
  const redraws = process.stdout.isTTY && !values.json;
  let shown: string | undefined;
  return watchUsage(observer, values, interval, async (rows) => {
    const jobs = await jobsWith(rows, observer, values);
    // Usage changes all the time, which is no news for a log.
    const states = JSON.stringify(jobs, (key, value: unknown) =>
      key === 'cpu' || key === 'rss' ? undefined : value,
    );
    const gap = redraws ? '\x1b[H\x1b[2J' : shown === undefined || values.json ? '' : '\n';
    if (redraws || states !== shown) await printLine(gap + (await present(observer, jobs, values)));
    shown = states;
    return true;
  });
}

export async function main(args: string[]): Promise<number> {
  const { values } = parseArgs({ args, options });
  if (values.help) return printHelp(usage);
  if (values.servers) return listServers(values.json);
  const interval = parseInterval(values.interval);
  if (values.watch)
    return withObserver(values, (observer) => watch(observer, values, interval), { follows: true });
  return withObserver(values, async (observer) => {
    const jobs = await jobsWith(await usageOfChoice(observer, values), observer, values);
    await printLine(await present(observer, jobs, values));
    reportUnreached(observer);
  });
}
