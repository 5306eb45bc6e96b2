// The command `pmix`. A subcommand is loaded only when it runs, and gets its arguments unparsed.
import { exactArguments } from '../base/inherited.js';
import { describeShortage } from '../base/limits.js';
import { printableLines } from './print.js';
import { keepIgnoring } from './signals.js';
import { UsageError } from './usage.js';
import { packageVersion } from './version.js';

interface Command {
  summary: string;
  load(): Promise<{ main: (args: string[]) => Promise<number> }>;
}

const commands: Record<string, Command> = {
  run: { summary: 'run a parallel job on this node', load: () => import('./run.js') },
  pmi1: { summary: 'run an MPICH program as a rank under a PMIx launcher', load: () => import('./pmi1.js') },
  ps: { summary: 'list the processes of a running job', load: () => import('./ps.js') },
  top: { summary: "show each rank's CPU and memory, live", load: () => import('./top.js') },
  stacks: { summary: 'show where each rank is, as one tree', load: () => import('./stacks.js') },
  hold: { summary: 'run an mpirun line with its job held for a debugger', load: () => import('./hold.js') },
  release: { summary: 'let a held job go on', load: () => import('./release.js') },
  psets: { summary: 'list process sets and groups with their members', load: () => import('./psets.js') },
  tail: { summary: "follow a running job's output", load: () => import('./tail.js') },
  events: { summary: "follow a launcher's events", load: () => import('./events.js') },
  signal: { summary: 'send a signal to a job or to some of its ranks', load: () => import('./signal.js') },
  query: { summary: 'ask a launcher anything that PMIx can ask', load: () => import('./query.js') },
  attributes: { summary: 'search the attributes of PMIx', load: () => import('./attributes.js') },
  doctor: { summary: 'check libpmix, the launchers and the servers here', load: () => import('./doctor.js') },
};

const usage = [
  'Usage: pmix COMMAND [ARGUMENTS]',
  '',
  ...Object.entries(commands).map(([name, { summary }]) => `  ${name.padEnd(10)} ${summary}`),
  '',
  '`pmix COMMAND --help` describes a command. Options first mean `run`, as in `pmix -n 4 ./a.out`.',
].join('\n');

async function main([name, ...args]: string[]): Promise<number> {
  if (name === '--help' || name === '-h' || name === 'help') {
    console.log(usage);
    return 0;
  }
  if (name === '--version') {
    console.log(packageVersion());
    return 0;
  }
  if (name?.startsWith('-')) return main(['run', name, ...args]);
  if (name === undefined || !Object.hasOwn(commands, name)) {
    console.error(
      name === undefined ? usage : `pmix: there is no command ${JSON.stringify(name)}.\n${usage}`,
    );
    return 2;
  }
  try {
    return await (await commands[name]!.load()).main(args);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const misused = error instanceof UsageError || String(code).startsWith('ERR_PARSE_ARGS');
    console.error(
      `pmix ${name}: ${printableLines(describeShortage(error))}${misused ? `\nSee \`pmix ${name} --help\`.` : ''}`,
    );
    return misused ? 2 : 1;
  }
}

keepIgnoring();
void main(exactArguments()).then((status) => (process.exitCode = status));
