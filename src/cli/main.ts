#!/usr/bin/env node
// The command `pmix`. A subcommand is loaded only when it runs, and gets its arguments unparsed.
import { createRequire } from 'node:module';
import { UsageError } from './usage.js';

interface Command {
  summary: string;
  load(): Promise<{ main: (args: string[]) => Promise<number> }>;
}

const commands: Record<string, Command> = {
  run: { summary: 'run a parallel job on this node', load: () => import('./run.js') },
  pmi1: { summary: 'Run an MPICH program as a rank under a PMIx launcher', load: () => import('./pmi1.js') },
};

const usage = [
  'Usage: pmix COMMAND [ARGUMENTS]',
  '',
  ...Object.entries(commands).map(([name, { summary }]) => `  ${name.padEnd(8)} ${summary}`),
  '',
  '`pmix COMMAND --help` describes a command.',
].join('\n');

async function main([name, ...args]: string[]): Promise<number> {
  if (name === '--help' || name === '-h' || name === 'help') {
    console.log(usage);
    return 0;
  }
  if (name === '--version') {
    console.log((createRequire(import.meta.url)('../../package.json') as { version: string }).version);
    return 0;
  }
  if (name === undefined || !Object.hasOwn(commands, name)) {
    console.error(
      name === undefined ? usage : `pmix: there is no command ${JSON.stringify(name)}.\n${usage}`,
    );
    return 2;
  }
  try {
    return await (await commands[name]!.load()).main(args);
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    const misused = error instanceof UsageError || String(code).startsWith('ERR_PARSE_ARGS');
    console.error(`pmix ${name}: ${message}${misused ? `\nSee \`pmix ${name} --help\`.` : ''}`);
    return misused ? 2 : 1;
  }
}

process.exitCode = await main(process.argv.slice(2));
