import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startHarness } from '../support/launch.js';

const pathOf = (name) => execFileSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).trim();

describe("a harness's DVM", () => {
  it('runs the job of a prun that has the pid of an earlier one', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'same-pid-'));
    symlinkSync(pathOf('prte'), join(folder, 'prte'));
    const asFirstProcess = `#!/bin/sh\nexec unshare --pid --fork --kill-child '${pathOf('prun')}' "$@"\n`;
    writeFileSync(join(folder, 'prun'), asFirstProcess, { mode: 0o755 });
    const harness = await startHarness('prrte', { env: { PATH: folder + delimiter + process.env.PATH } });
    try {
      assert.deepEqual(await harness.run(1, () => 'first'), ['first']);
      // libpmix tells PRRTE of a tool's departure a second late.
      await sleep(1500);
      assert.deepEqual(await harness.run(1, () => 'second'), ['second']);
    } finally {
      await harness.stop();
      rmSync(folder, { recursive: true });
    }
  });
});
