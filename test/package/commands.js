import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';

/** Runs a command to its end. `env` adds to the environment. */
export function execute([program, ...args], { cwd, env } = {}) {
  // Under `npm test` these describe the checkout, which a user's project knows nothing about.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^npm_(package_|lifecycle_|config_local_prefix$)/.test(name),
  );
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    cwd,
    env: { ...Object.fromEntries(inherited), ...env },
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: 570_000,
    killSignal: 'SIGKILL',
  });
  assert.ifError(error);
  return { status, stdout, stderr };
}

/** The standard output of a command that must succeed. */
export function succeed(command, options) {
  const { status, stdout, stderr } = execute(command, options);
  assert.ok(status === 0, `${command.join(' ')} ended with status ${status}:\n${stdout}${stderr}`);
  return stdout;
}
