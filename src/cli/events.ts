// `pmix events`: what a launcher and its jobs announce.
import { parseArgs } from 'node:util';
import { statusTable } from '../base/generated/statuses.js';
import { Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import { statusNumber, type StatusName } from '../base/statuses.js';
import { libraryHas } from '../quirks/index.js';
import { isLaunchersRouting } from '../quirks/launchers.js';
import type { PmixEvent } from '../role/events.js';
import { toolPrefix } from '../role/inspect.js';
import type { Tool } from '../tool/tool.js';
import { chosenJob, commonOptions, patience, printHelp, serverHelp, withTool } from './attach.js';
import { json, printable, printLine } from './print.js';
import { UsageError } from './usage.js';

const usage = `Usage: pmix events [CODE...] [--json]

Prints a running launcher's events as they come, until it ends. A CODE is a name or a number; put -- before
a negative one. Without any, all events are printed.

  --json            a line for each event: { time, code, status, source, info }

${serverHelp}

Examples:
  pmix events
  pmix events PMIX_EVENT_JOB_END --json`;

function parseCode(text: string): number {
  if (/^-?\d{1,9}$/.test(text)) return Number(text);
  const name = `PMIX_${text.toUpperCase().replace(/^PMIX_/, '')}`;
  if (Object.hasOwn(statusTable, name)) return statusNumber(name as StatusName);
  throw new UsageError(`there is no event ${show(text)}. A name looks like PMIX_EVENT_JOB_END.`);
}

/** Launchers keep most of their own events from a handler that names no code. */
const standardCodes = () =>
  new Set(
    Object.keys(statusTable)
      .map((name) => statusNumber(name as StatusName))
      .filter((code) => code < 0),
  );

/** The keys that only steer an event's delivery. */
const routing = /^(PMIX_EVENT_(NON_DEFAULT|DO_NOT_CACHE|CUSTOM_RANGE|PROXY)|PMIX_SERVER_INTERNAL_NOTIFY)$/;

function describe({ code, status, source, info }: PmixEvent, asJson: boolean | undefined): string {
  const time = new Date().toISOString();
  const entries = Object.entries(info).filter(([key]) => !routing.test(key) && !isLaunchersRouting(key));
  if (asJson) return json({ time, code, status, source, info: Object.fromEntries(entries) });
  const words = entries.map(
    ([key, value]) => `${key}=${value instanceof Proc ? String(value) : json(value)}`,
  );
  return printable([time, code ?? status, `from ${String(source)}`, ...words].join('  '));
}

/** The end of the server is the end of this command, and PRRTE takes each tool that leaves for a job's end. */
const isAboutTools = ({ code, info }: PmixEvent) =>
  code === 'PMIX_ERR_LOST_CONNECTION' || info.PMIX_EVENT_AFFECTED_PROC?.nspace.startsWith(toolPrefix);

export async function main(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: commonOptions, allowPositionals: true });
  if (values.help) return printHelp(usage);
  const named = positionals.map(parseCode);
  const follow = async (tool: Tool) => {
    const job = chosenJob(tool, values);
    const codes = named.length > 0 ? new Set(named) : standardCodes();
    // Each registration has the server, and libpmix, replay the events that they have cached.
    let replayed: Set<string> | undefined = new Set();
    const print = async (event: PmixEvent) => {
      const { status, source, info } = event;
      const key = json([status, !libraryHas('replayLosesSource') && source, info]);
      if (replayed?.has(key) || isAboutTools(event)) return;
      replayed?.add(key);
      const about = [source.nspace, info.PMIX_EVENT_AFFECTED_PROC?.nspace];
      if (job === undefined || about.includes(job)) await printLine(describe(event, values.json));
    };
    await tool.on([...codes], print);
    if (named.length === 0) await tool.on([], (event) => codes.has(event.status) || print(event));
    await tool.psets(patience()).catch(() => {});
    replayed = undefined;
    await tool.wait();
  };
  return withTool(values, follow, { follows: true });
}
