// Ordinary TypeScript tests, which every runner has to pass. Each gives them its `test` as a global.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { hostname as nodeName } from 'node:os';
import { Proc, Tool, typed } from 'pmix';
import { Harness, RankError } from 'pmix/testing';
import { double } from './numbers.ts';

declare const test: (name: string, body: () => Promise<void>) => void;

const start = () => Harness.start({ launcher: 'local' });

/** Whether a stack has the line that ends in this comment. */
function hasLine(file: string, comment: string) {
  const line = readFileSync(file, 'utf8')
    .split('\n')
    .findIndex((text) => text.endsWith(`// ${comment}`));
  return (error: Error) => {
    assert.ok(error instanceof RankError, error);
    assert.match(error.stack!, new RegExp(`/${file}:${line + 1}:\\d`));
    return true;
  };
}

test("assert, the package's exports and inner functions", async () => {
  await using harness = await start();
  const results = await harness.run(2, async (pmix) => {
    const peer = (rank: number): Proc => new Proc(pmix.self.nspace, rank);
    const ports = await pmix.allgather('port', typed('uint16', 4000 + pmix.self.rank));
    assert.equal(ports.length, 2);
    return { ports, first: peer(0), seen: new Map([['rank', pmix.self.rank]]) };
  });
  const first = new Proc(results[0]!.first.nspace, 0);
  assert.deepEqual(
    results,
    [0, 1].map((rank) => ({ ports: [4000, 4001], first, seen: new Map([['rank', rank]]) })),
  );
});

test('imports, at the top and on the rank', async () => {
  await using harness = await start();
  const results = await harness.run(1, async () => {
    const [{ EOL }, numbers] = [await import('node:os'), await import('./numbers.ts')];
    return [EOL, nodeName(), double(2), numbers.double(3)];
  });
  assert.deepEqual(results, [['\n', nodeName(), 4, 6]]);
});

test('await using, in a method with a helper from the scope', async () => {
  await using harness = await start();
  const closing = (log: string[]) => ({ [Symbol.asyncDispose]: async () => void log.push('closed') });
  const job = await harness.launch(
    {
      async main() {
        const log: string[] = [];
        {
          await using resource = closing(log);
          log.push(typeof resource);
        }
        return log;
      },
    },
    { scope: { closing } },
  );
  assert.deepEqual(await job.results(), [['object', 'closed']]);
});

test('the line of a failed assertion', async () => {
  await using harness = await start();
  const failing = harness.run(1, (pmix): void => {
    const rank: number = pmix.self.rank;
    assert.equal(rank, 2); // The line of the test.
  });
  await assert.rejects(failing, hasLine('harness.test.ts', 'The line of the test.'));
  await assert.rejects(failing, { actual: 0, expected: 2 });
});

test('a variable that cannot travel', async () => {
  await using harness = await start();
  const port = Date.now();
  await assert.rejects(
    harness.run(1, () => port),
    /port is not defined.*\{ scope: \{ port \} \}.*module/,
  );
});

test('a module and export, with arguments', async () => {
  await using harness = await start();
  assert.deepEqual(
    await harness.run<number>(2, { module: './ranks.ts', export: 'sum', args: [10] }),
    [21, 21],
  );
  await assert.rejects(
    harness.run(1, { module: './ranks.ts' }),
    hasLine('ranks.ts', 'The line of the module.'),
  );
});

test('a tool on a job', async () => {
  await using harness = await start();
  const job = await harness.launch({ count: 2, run: (_, { receive }) => receive() });
  await using tool = await Tool.attach({ pid: harness.pid! });
  assert.equal(await tool.get(new Proc(job.nspace), 'PMIX_JOB_SIZE'), 2);
  await assert.rejects(tool.lookup('absent'), { code: 'PMIX_ERR_NOT_FOUND' });
});
