// A copy of the sources to make packages from, and users' projects to install them in, all in TMPDIR.
import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { checkout } from '../support/stack.js';
import { succeed } from './commands.js';

export const newFolder = (name) => mkdtempSync(join(tmpdir(), `${name}-`));

/** What a clone would hold if every change were committed. */
export function copyOfSources() {
  const copy = newFolder('sources');
  const list = ['git', 'ls-files', '--cached', '--others', '--exclude-standard', '-z'];
  for (const file of succeed(list, { cwd: checkout }).split('\0')) {
    if (file && existsSync(join(checkout, file))) cpSync(join(checkout, file), join(copy, file));
  }
  return copy;
}

/** An empty project that has the main job, compiled, in coupled/. */
export function newProject() {
  const project = newFolder('project');
  writeFileSync(join(project, 'package.json'), JSON.stringify({ private: true, type: 'module' }));
  cpSync(join(checkout, 'build/examples/coupled'), join(project, 'coupled'), { recursive: true });
  return project;
}

export const npmInstall = ['npm', 'install', '--prefer-offline', '--no-audit', '--no-fund'];

export const packageManagers = ['sudo', 'apt', 'apt-get', 'dnf', 'conda', 'micromamba', 'spack'];

/** A PATH on which these programs fail, and `called()`, which lists those that were tried. */
export function forbid(programs) {
  const folder = newFolder('forbidden');
  const record = join(folder, 'called');
  mkdirSync(join(folder, 'bin'));
  writeFileSync(record, '');
  for (const program of programs) {
    const script = `#!/bin/sh\necho ${program} >>"\${0%/*}/../called"\nexit 1\n`;
    writeFileSync(join(folder, 'bin', program), script, { mode: 0o755 });
  }
  return {
    PATH: [join(folder, 'bin'), process.env.PATH].join(delimiter),
    called: () => readFileSync(record, 'utf8').split('\n').filter(Boolean),
  };
}

/** The words that run a command in one of the test environments. */
export const inEnvironment = (name) => [process.execPath, join(checkout, 'scripts/in-stack.js'), name];

/** Runs the main job with the project's own `pmix` command, and checks what its seven members print. */
export function checkMainJob(project, wrapper = []) {
  const command = ['node_modules/.bin/pmix', 'run', '-n', '4', 'node', 'coupled/ocean.js'];
  const output = succeed([...wrapper, ...command], { cwd: project });
  const members = [...output.matchAll(/rank (\d) of 7 .*context id (\d+), local CIDs (.*)/g)];
  assert.deepEqual(members.map(([, rank]) => Number(rank)).sort(), [0, 1, 2, 3, 4, 5, 6], output);
  assert.equal(new Set(members.map(([, , contextId, cids]) => `${contextId} ${cids}`)).size, 1, output);
  assert.deepEqual(members[0][3].split(' ').map(Number).sort(), [100, 101, 102, 103, 200, 201, 202]);
}

/** The project's addon file and libpmix, as loaded. */
export function loadedIn(project, wrapper = []) {
  const script = `
    const { path, major } = require('pmix').library();
    const addon = Object.keys(require.cache).find((file) => file.endsWith('.node'));
    console.log(JSON.stringify({ addon, path, major, node: parseInt(process.versions.node) }));`;
  return JSON.parse(succeed([...wrapper, 'node', '--eval', script], { cwd: project }));
}

/** What carries the messages of two ranks. */
export function transportIn(cwd) {
  const program = `
    import { Session } from 'pmix/session';
    const session = await Session.init();
    const world = await session.communicator(await session.group('mpi://WORLD'), 'world');
    if ((await world.reduce(1, 'sum')) === 2) console.log(world.transport);
    await world.free();`;
  const ranks = ['-n', '2', process.execPath, '--input-type=module', '--eval', program];
  return succeed([process.execPath, 'node_modules/pmix/dist/cli/main.js', 'run', ...ranks], { cwd }).trim();
}
