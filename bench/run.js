// Usage: npm run bench -- [--runs N] [CASE...]
// Runs each case of cases.js in its environment, and prints the figures as the rows of a Markdown table.
import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { checkout, fail } from '../scripts/commands.js';
import { cases } from './cases.js';
import { summary } from './statistics.js';

const { values: flags, positionals } = parseArgs({
  options: { runs: { type: 'string', default: '7' }, inside: { type: 'boolean' } },
  allowPositionals: true,
});

/** The figures that the command printed, with the microseconds that it took as `wall`. */
function measure([program, ...args]) {
  const start = performance.now();
  const options = { encoding: 'utf8', timeout: 120_000, killSignal: 'SIGKILL' };
  const output = execFileSync(program, args.map(String), options);
  const wall = (performance.now() - start) * 1000;
  return { ...JSON.parse(/^\{.*\}$/m.exec(output)?.[0] ?? '{}'), wall };
}

function report({ sides, rows }) {
  const commands = Object.entries(sides).map(([side, command]) => [side, command()]);
  const runs = Array.from({ length: Number(flags.runs) }, () =>
    Object.fromEntries(commands.map(([side, command]) => [side, measure(command)])),
  );
  for (const { title, side, other, figure, unit } of rows) {
    // A list of sides stands for their sum.
    const sum = (run, names) => [names].flat().reduce((all, name) => all + run[name][figure], 0);
    const of = (names) => runs.map((run) => sum(run, names) / (unit === 'ms' ? 1000 : 1));
    const ratios = other && of(side).map((value, run) => value / of(other)[run]);
    const cells = [
      summary(of(side), ` ${unit}`),
      other && summary(of(other), ` ${unit}`),
      other && summary(ratios, '×'),
    ];
    console.log(`| ${[title, ...cells].join(' | ')} |`);
  }
}

const names = positionals.length > 0 ? positionals : Object.keys(cases);
const unknown = names.find((name) => !Object.hasOwn(cases, name));
if (unknown) fail(`There is no case "${unknown}". Choose from: ${Object.keys(cases).join(', ')}.`);

if (flags.inside) {
  report(cases[names[0]]);
} else {
  console.log('| Work; compared with | Measured | Compared | Ratio |\n| --- | --- | --- | --- |');
  for (const name of names) {
    const inside = ['node', import.meta.filename, '--inside', '--runs', flags.runs, name];
    const enter = [join(checkout, 'scripts/in-stack.js'), cases[name].environment];
    if (spawnSync(process.execPath, [...enter, ...inside], { stdio: 'inherit' }).status !== 0)
      process.exitCode = 1;
  }
}
