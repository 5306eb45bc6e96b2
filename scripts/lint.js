// Usage: node scripts/lint.js [--fix]
// Runs every linter, so that one run shows all that is wrong.
import { execFileSync } from 'node:child_process';
import { parseArgs } from 'node:util';
import { attempt, checkout, fail, tool } from './commands.js';

const { fix } = parseArgs({ options: { fix: { type: 'boolean' } } }).values;

function files(...patterns) {
  const list = ['ls-files', '--cached', '--others', '--exclude-standard', '-z', ...patterns];
  return execFileSync('git', list, { cwd: checkout, encoding: 'utf8' }).split('\0').filter(Boolean);
}

const linters = {
  tsc: [tool('tsc'), '--noEmit', '--incremental', 'false', '--tsBuildInfoFile', 'null'],
  ESLint: [tool('eslint'), '--max-warnings=0', ...(fix ? ['--fix'] : [])],
  Prettier: [tool('prettier'), fix ? '--write' : '--check', '--log-level=warn', '.'],
  'clang-format': [
    'clang-format',
    ...(fix ? ['-i'] : ['--dry-run', '-Werror']),
    ...files('*.c', '*.cc', '*.h'),
  ],
  ShellCheck: ['shellcheck', ...files('*.sh', '.ci/run')],
};

const failed = Object.keys(linters).filter((name) => {
  console.log(`Checking with ${name}`);
  return !attempt(linters[name]);
});
if (failed.length > 0) fail(`Not accepted by ${failed.join(', ')}.`);
