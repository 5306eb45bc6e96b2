// Running the tests of compute blocks from a client and from a tool.
/* global folder */
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { checkout } from './stack.js';

/** Shorthands for launching through `pmix`. */
async function blocksOf(pmix, folder) {
  const { readFileSync } = await import('node:fs');
  const { ComputeSet, ProcessDescription, ResourceSet } = await import('pmix/compute');
  const file = `${folder}/coupled-${process.pid}`;
  return {
    all: ResourceSet.allocation,
    launch: (name, apps, resources, options) =>
      new ComputeSet(name, new ProcessDescription(apps), resources).launch(pmix, {}, options),
    coupler: (name, rule, couplings = 1) => ({
      name,
      command: process.execPath,
      args: [blockProgram, String(couplings), file],
      ...rule,
    }),
    sleeper: (rule, name = 'sleeper') => ({ name, command: 'sleep', args: ['60'], ...rule }),
    couplings: () => readFileSync(file, 'utf8').trim().split('\n').map(JSON.parse),
    async hostsOf(block) {
      return (await block.processes()).map(({ host }) => host).sort();
    },
    async stop(...blocks) {
      for (const block of blocks) await block.kill('SIGKILL');
      return Promise.all(blocks.map(async (block) => (await block.wait()).status));
    },
  };
}

const blockProgram = join(checkout, 'test/programs/block.js');

/** Runs `work(pmix, blocks)` as a job of one process. Like a rank's function, it is sent as text. */
export async function fromClient({ harness, launch }, work, variables = {}) {
  const scope = { ...variables, blocksOf, blockProgram, work, folder: (await harness()).tmpdir };
  const job = await launch({ run: async (pmix) => work(pmix, await blocksOf(pmix, folder)) }, { scope });
  // PRRTE 5 gives a job the status of one that it spawned, so only the process's own counts.
  const { ranks, stderr } = await job.wait();
  if (ranks[0].status !== 0) throw new Error(`The client failed:\n${stderr}`, { cause: ranks[0].error });
}

/** The same in a tool. */
export async function fromTool({ harness }, work, variables = {}) {
  const { tmpdir, pid } = await harness();
  const constants = Object.entries({ ...variables, blockProgram, folder: tmpdir, pid });
  const source = `
    import assert from 'node:assert/strict';
    import { Tool } from 'pmix';
    ${constants.map(([name, value]) => `const ${name} = ${JSON.stringify(value)};`).join('\n')}
    const tool = await Tool.attach({ pid });
    await (${work})(tool, await (${blocksOf})(tool, folder));
    await tool.detach();`;
  const options = { cwd: checkout, timeout: 50_000, killSignal: 'SIGKILL' };
  await promisify(execFile)(process.execPath, ['--input-type=module', '--eval', source], options).catch(
    ({ stderr, signal }) => {
      throw new Error(`The tool failed${signal ? ` with ${signal}` : ''}:\n${stderr}`);
    },
  );
}
