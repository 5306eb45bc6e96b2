// What every script needs to run other programs. Imports nothing from node_modules, which may be missing.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19))
  fail(`Node 20.19 or later is needed, not ${process.version}.`);

/** The top of the checkout. */
export const checkout = dirname(import.meta.dirname);

export const isRoot = process.getuid() === 0;

/** PATH with the folders of administrators' programs, which Debian leaves out for other users. */
export const adminPath = [process.env.PATH, '/usr/sbin', '/sbin'].join(delimiter);

/** The path of a program, or undefined. */
export function which(program) {
  return adminPath
    .split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);
}

/** Runs a command in the checkout, on this terminal. True if it succeeded. */
export function attempt([program, ...args], options) {
  const { status, error } = spawnSync(program, args, { cwd: checkout, stdio: 'inherit', ...options });
  if (error && options?.stdio !== 'ignore') console.error(`Could not run ${program}: ${error.message}`);
  return status === 0;
}

/** Like `attempt`, but a failure ends the script. */
export function run(command, options) {
  if (!attempt(command, options)) fail(`This command failed: ${command.join(' ')}`);
}

/** Whether a command succeeds, with its output hidden. */
export const succeeds = (command) => attempt(command, { stdio: 'ignore' });

/** A program from the development dependencies. */
export const tool = (name) => join(checkout, 'node_modules/.bin', name);

const nodePrefix = resolve(process.execPath, '../..');

/** Without this, node-gyp downloads headers that most installations of Node already have. */
export const gypVariables = existsSync(join(nodePrefix, 'include/node/common.gypi'))
  ? { npm_config_nodedir: nodePrefix }
  : {};

export function fail(message) {
  console.error(message);
  process.exit(1);
}
