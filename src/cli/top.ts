// `pmix top`: what the ranks use, live.
import { parseArgs } from 'node:util';
import { entryFor } from '../base/collections.js';
import { show } from '../base/show.js';
import { isInEndState } from '../role/inspect.js';
import type { Observer, ProcessUsage } from '../tool/observer.js';
import { commonOptions, launcherHelp, printHelp, withObserver } from './attach.js';
import { json, printLine, table } from './print.js';
import { parseInterval, percent, size, watchUsage } from './figures.js';
import { UsageError } from './usage.js';

const keys = 'c, m, r, h: sort by CPU, memory, rank, host   n: by node   q: quit';

const usage = `Usage: pmix top [--sort cpu|rss|rank|host] [--by-node] [--interval SECONDS] [--count N] [--json]

Shows each rank's CPU (in percent of one core) and memory until the job ends. Into a pipe or a file it prints one
plain table after another.

  -s, --sort FIELD  the default is cpu
  --by-node         one row for each node, with the sums of its ranks
  --interval N      seconds between two looks; the default is 1
  -n, --count N     only this many looks
  --json            one array for each look, as \`pmix ps --json\` has it, or of { host, ranks, cpu, rss }

Keys: ${keys}

${launcherHelp}

Examples:
  pmix top --sort rss
  pmix top --by-node --json --interval 10 > usage.jsonl`;

const options = {
  ...commonOptions,
  sort: { type: 'string', short: 's', default: 'cpu' },
  'by-node': { type: 'boolean' },
  interval: { type: 'string', default: '1' },
  count: { type: 'string', short: 'n' },
} as const;

type Row = Pick<ProcessUsage, 'host' | 'cpu' | 'rss'>;

/** Rows come by rank, and keep that order among equals. */
const orders = {
  cpu: (a: Row, b: Row) => (b.cpu ?? -1) - (a.cpu ?? -1),
  rss: (a: Row, b: Row) => (b.rss ?? -1) - (a.rss ?? -1),
  rank: () => 0,
  host: (a: Row, b: Row) => (a.host ?? '').localeCompare(b.host ?? '', 'en', { numeric: true }),
};

interface View {
  sort: keyof typeof orders;
  byNode: boolean;
}

const sortByKey: Partial<Record<string, View['sort']>> = { c: 'cpu', m: 'rss', r: 'rank', h: 'host' };

function total(rows: readonly Row[], field: 'cpu' | 'rss'): number | null {
  const known = rows.flatMap((row) => row[field] ?? []);
  return known.length > 0 ? Math.round(known.reduce((sum, one) => sum + one) * 10) / 10 : null;
}

function nodesOf(rows: readonly ProcessUsage[]) {
  const byHost = new Map<string | null, ProcessUsage[]>();
  for (const row of rows) entryFor(byHost, row.host, () => []).push(row);
  return Array.from(byHost, ([host, own]) => ({
    host,
    ranks: own.length,
    cpu: total(own, 'cpu'),
    rss: total(own, 'rss'),
  }));
}

function render(all: readonly ProcessUsage[], { sort, byNode }: View, asJson: boolean | undefined): string {
  const live = all.filter((row) => !isInEndState(row));
  const [ranks, nodes] = [live.toSorted(orders[sort]), nodesOf(live).sort(orders[sort])];
  if (asJson) return json(byNode ? nodes : ranks);
  const figures = ({ cpu, rss }: Row) => [percent(cpu), size(rss)];
  const cells = byNode
    ? [['HOST', 'RANKS', 'CPU', 'RSS'], ...nodes.map((node) => [node.host, node.ranks, ...figures(node)])]
    : [
        ['NSPACE', 'RANK', 'PID', 'HOST', 'STATE', 'CPU', 'RSS', 'EXECUTABLE'],
        ...ranks.map((row) => [
          row.nspace,
          row.rank,
          row.pid,
          row.host,
          row.state,
          ...figures(row),
          row.executable,
        ]),
      ];
  const sums = `CPU ${percent(total(live, 'cpu')) ?? '-'}  RSS ${size(total(live, 'rss')) ?? '-'}`;
  return `${new Date().toTimeString().slice(0, 8)}  ranks ${live.length}  nodes ${nodes.length}  ${sums}\n${table(cells)}`;
}

/** Returns the function that shows rows. Keys change `view`. */
function openScreen(view: View, observer: Observer): (rows: ProcessUsage[]) => void {
  const { stdin, stdout } = process;
  let shown: ProcessUsage[] = [];
  const draw = (rows = shown) => {
    const lines = render((shown = rows), view, false).split('\n');
    const foot = observer.unreached
      ? 'Some nodes are out of reach: `pmix ps` says why.'
      : stdin.isTTY
        ? keys
        : '';
    const fitting = [...lines.slice(0, Math.max(2, (stdout.rows || 24) - 2)), foot];
    stdout.write(
      `\x1b[H${fitting.map((line) => `\x1b[2K${line.slice(0, stdout.columns || 80)}\n`).join('')}\x1b[J`,
    );
  };
  stdout.on('resize', () => draw());
  if (!stdin.isTTY) return draw;
  stdin.setRawMode(true).setEncoding('utf8').unref();
  stdin.on('data', (typed: string) => {
    for (const key of typed) {
      if (key === 'q') void observer.detach().finally(() => process.exit(0));
      else if (key === '\x03') process.kill(process.pid, 'SIGINT');
      else if (key === 'n') view.byNode = !view.byNode;
      else view.sort = sortByKey[key] ?? view.sort;
    }
    draw();
  });
  return draw;
}

export async function main(args: string[]): Promise<number> {
  const { values } = parseArgs({ args, options });
  if (values.help) return printHelp(usage);
  if (!Object.hasOwn(orders, values.sort))
    throw new UsageError(`--sort takes cpu, rss, rank or host; got ${show(values.sort)}.`);
  if (!/^[1-9]\d*$/.test(values.count ?? '1'))
    throw new UsageError(`--count takes a whole number above 0; got ${show(values.count)}.`);
  const [interval, count] = [parseInterval(values.interval), Number(values.count ?? Infinity)];
  const view: View = { sort: values.sort as View['sort'], byNode: values['by-node'] ?? false };
  const follow = (observer: Observer) => {
    const draw = process.stdout.isTTY && !values.json ? openScreen(view, observer) : undefined;
    let looks = 0;
    return watchUsage(observer, values, interval, async (rows) => {
      if (draw) draw(rows);
      else await printLine((looks > 0 && !values.json ? '\n' : '') + render(rows, view, values.json));
      return ++looks < count;
    });
  };
  return withObserver(values, follow, { follows: true });
}
