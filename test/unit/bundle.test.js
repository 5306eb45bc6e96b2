// What a process loads of dist/. Every rank of a job pays for it.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { sortedLines } from '../support/output.js';
import { checkout } from '../support/stack.js';

function loadedBy(code) {
  const script = `
    import { createRequire } from 'node:module';
    import { Client } from '${join(checkout, 'dist/index.js')}';
    ${code}
    const files = Object.keys(createRequire(import.meta.url).cache).filter((file) => !file.endsWith('.node'));
    for (const file of files) console.log(file.split('/dist/').at(-1));`;
  return sortedLines([process.execPath, '--input-type=module', '--eval', script]);
}

describe('the bundle', () => {
  it('is imported with one file', () => assert.deepEqual(loadedBy(''), ['core.cjs']));

  it("has the symbols of `using` in a context of its own, such as jest's", () => {
    const code = `${readFileSync(join(checkout, 'dist/index.cjs'), 'utf8')}; [Symbol.dispose, Symbol.asyncDispose]`;
    const symbols = runInNewContext(code, { require: () => ({}), module: {} });
    assert.deepEqual([...symbols], [Symbol.dispose, Symbol.asyncDispose]);
  });

  it('has a client exchange data without the code of groups, server and tool', () => {
    const exchange = `
      const pmix = await Client.init({}, { singleton: true });
      await pmix.allgather('key', 1);
      await pmix.finalize();`;
    assert.deepEqual(loadedBy(exchange), ['core.cjs', 'runtime/runtime.cjs']);
  });
});
