// A tool that does not keep up with a job's output.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { stateOf } from '../support/run.js';
import { gate, oneShotLaunchers, until, useSite } from '../support/tool.js';

const peakMiB = (pid) => /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024;

const quietly = (launcher) => ['sh', '-c', 'exec "$@" >/dev/null', 'sh', ...launcher];

describe('a tool that falls behind', () => {
  const site = useSite();

  /** The job writes `MiB` at the gate "write", and ends at the gate "end". */
  async function follow(launcher, MiB) {
    const ticks = `until [ -e "$TMPDIR/write" ]; do echo tick >&2; sleep 0.05; done`;
    const script = `${ticks}; yes $(printf %04095d 0) | head -c ${MiB}M; echo written >&2; ${gate('end')}`;
    const job = site().start([...quietly(launcher), '-n', '1', 'sh', '-c', script]);
    await until(() => job.stderr.includes('tick'));
    const tail = site().pmix('tail', '--pid', String(job.pid));
    await until(() => tail.stderr.includes('tick'));
    const write = () => (site().open('write'), until(() => job.stderr.includes('written')));
    const stop = (signal) => (tail.child.kill(signal), until(() => stateOf(tail.pid) === 'T'));
    return { job, tail, write, stop };
  }

  /** The job has to end well while the tool is stopped. Resolves to what the tool says when it then fails. */
  async function complaintAfterEnd(launcher, MiB, signal) {
    const { job, tail, write, stop } = await follow(launcher, MiB);
    await stop(signal);
    await write();
    site().open('end');
    assert.equal((await job.ended).status, 0);
    tail.child.kill('SIGCONT');
    assert.equal((await tail.ended).status, 1);
    return tail.stderr;
  }

  const own = oneShotLaunchers['pmix run'];

  it('is cut off by pmix run and told so, while the job goes on in bounded memory', async () => {
    const { job, tail, write, stop } = await follow(own, 400);
    await stop('SIGSTOP');
    const before = peakMiB(job.pid);
    await write();
    assert.ok(peakMiB(job.pid) - before < 250, `The host grew from ${before} to ${peakMiB(job.pid)} MiB`);
    tail.child.kill('SIGCONT');
    await tail.ended;
    assert.match(tail.stderr, /has cut this tool off/);
    site().open('end');
    assert.deepEqual([tail.status, (await job.ended).status], [1, 0]);
  });

  for (const [name, launcher] of Object.entries(oneShotLaunchers)) {
    it(`lets go of ${name} at Ctrl-Z, which does not wait for it`, async () => {
      assert.match(await complaintAfterEnd(launcher, 1, 'SIGTSTP'), /let go of the job while it was stopped/);
    });
  }

  it('follows the job again after Ctrl-Z', async () => {
    const { tail, write, stop } = await follow(own, 1);
    await stop('SIGTSTP');
    tail.child.kill('SIGCONT');
    await until(() => /missed that time\.\ntick/.test(tail.stderr));
    await write();
    site().open('end');
    assert.deepEqual([(await tail.ended).status, tail.stdout.length], [0, 2 ** 20]);
  });

  it('is told so if the job ends meanwhile', async () => {
    assert.match(await complaintAfterEnd(own, 24, 'SIGSTOP'), /has cut this tool off/);
  });

  it('loses nothing if it catches up', async () => {
    const { tail, write, stop } = await follow(own, 24);
    await stop('SIGSTOP');
    await write();
    tail.child.kill('SIGCONT');
    await tail.printed(/0/);
    site().open('end');
    assert.deepEqual([(await tail.ended).status, tail.stdout.length], [0, 24 * 2 ** 20]);
  });
});
