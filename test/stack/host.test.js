// LocalHost, as the process that starts it sees it.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { Proc } from 'pmix';
import { LocalHost } from 'pmix/host';
import { client, shell, stateOf, until } from '../support/run.js';
import { checkout } from '../support/stack.js';

const appOf = ([command, ...args], more) => ({ command, args, cwd: checkout, ...more });
const sleeper = { command: 'sleep', args: ['100'] };

async function textsOf(job) {
  const texts = {};
  for await (const { rank, stream, data } of job.output)
    texts[`${rank} ${stream}`] = (texts[`${rank} ${stream}`] ?? '') + data;
  return texts;
}

describe('LocalHost', () => {
  let directory, host;
  before(async () => {
    directory = mkdtempSync(join(tmpdir(), 'hosts-'));
    host = await LocalHost.start({ env: { FROM_HOST: 'host' } });
  });
  after(async () => {
    await host.stop();
    rmSync(directory, { recursive: true });
  });

  it('runs a job, with its input, output and result', async () => {
    const report = shell('echo $FROM_HOST $OWN $PMIX_NAMESPACE $$; cat >&2; exit $PMIX_RANK');
    const job = await host.launch([appOf(report, { count: 2, env: { OWN: 'own' } })], {
      stdin: 1,
      recoverable: true,
    });
    job.stdin.end('input');
    const { status, failures } = await job.wait();
    assert.deepEqual(await textsOf(job), {
      '0 stdout': `host own ${job.nspace} ${job.pids[0]}\n`,
      '1 stdout': `host own ${job.nspace} ${job.pids[1]}\n`,
      '1 stderr': 'input',
    });
    const message = `rank 1 (sh, pid ${job.pids[1]}) exited with status 1`;
    assert.deepEqual([status, failures], [1, [{ proc: new Proc(job.nspace, 1), status: 1, message }]]);
  });

  it('signals a job', async () => {
    const job = await host.launch([{ ...sleeper, count: 2 }]);
    await assert.rejects(job.kill('SIGNOPE'), /A signal is a name such as 'SIGTERM'/);
    await assert.rejects(job.wait({ signal: AbortSignal.timeout(10) }), { name: 'TimeoutError' });
    assert.match((await once(job.stdin.end('text'), 'error'))[0].message, /No rank reads this job's input/);
    await job.kill('SIGINT');
    assert.equal((await job.wait()).status, 130);
    assert.deepEqual(job.pids.filter(stateOf), []);
  });

  it('holds ranks to the pace of a reader, and reports output that nobody read in time', async () => {
    const done = join(directory, 'done');
    const bytes = 20_000_000;
    const writer = appOf(shell(`echo; read -r line; head -c ${bytes} /dev/zero; touch "$1"`, done));
    const paced = await host.launch([writer], { stdin: 0 });
    await paced.output.next();
    paced.stdin.end('\n');
    await sleep(500);
    assert.equal(existsSync(done), false);
    assert.equal((await textsOf(paced))['0 stdout'].length, bytes);
    rmSync(done);

    const unread = await host.launch([{ command: 'head', args: ['-c', String(bytes), '/dev/zero'] }]);
    assert.equal((await unread.wait()).status, 0);
    await assert.rejects(textsOf(unread), { code: 'PMIX_ERR_OUT_OF_RESOURCE', message: /16 MiB/ });
  });

  it('defines and deletes process sets while a job runs', async () => {
    const lister = client(async (pmix) => {
      const { createInterface } = await import('node:readline');
      for await (const name of createInterface(process.stdin)) {
        const members = await pmix.psetMembers(name).catch((error) => error.code);
        console.log(`${await pmix.psets()} / ${members}`);
      }
    });
    const job = await host.launch([appOf(lister, { pset: ['a', 'b'] })], { stdin: 0 });
    const list = async (name) => {
      job.stdin.write(`${name}\n`);
      return String((await job.output.next()).value.data).trim();
    };
    assert.equal(await list('late'), 'a,b / PMIX_ERR_NOT_FOUND');
    await host.defineProcessSet([new Proc(job.nspace)], 'late');
    assert.equal(await list('late'), `a,b,late / ${job.nspace}:0`);
    await assert.rejects(host.defineProcessSet([new Proc(job.nspace)], 'late'), { code: 'PMIX_ERR_EXISTS' });
    await assert.rejects(host.launch([{ ...sleeper, pset: 'a' }]), { code: 'PMIX_ERR_EXISTS' });
    await assert.rejects(host.defineProcessSet([new Proc(job.nspace, 1)], 'c'), {
      code: 'PMIX_ERR_NOT_FOUND',
    });
    await host.deleteProcessSet('late');
    assert.equal(await list('late'), 'a,b / PMIX_ERR_NOT_FOUND');
    await assert.rejects(host.deleteProcessSet('late'), { code: 'PMIX_ERR_NOT_FOUND' });
    job.stdin.end();
    assert.equal((await job.wait()).status, 0);
  });

  it('names what is wrong with a launch', async () => {
    const cases = [
      [[], undefined, /at least one app/],
      [[{ cmd: 'true' }], undefined, /apps\[0\] has no field 'cmd'/],
      [[{ command: 'true', args: ['a\0'] }], undefined, /cannot hold a NUL/],
      [[{ command: 'true', count: 1.5 }], undefined, /count takes a whole number/],
      [[{ command: 'true', env: { 'A=': '' } }], undefined, /a variable named 'A='/],
      [[{ command: 'true' }], { grace: -1 }, /grace takes seconds/],
      [
        [{ command: 'no-such-program' }],
        undefined,
        { code: 'PMIX_ERR_JOB_EXE_NOT_FOUND', message: /no-such/ },
      ],
    ];
    for (const [apps, options, expected] of cases) await assert.rejects(host.launch(apps, options), expected);
    await assert.rejects(LocalHost.start({ tmpdir: '/nowhere' }), /ENOENT.*nowhere/);
    await assert.rejects(LocalHost.start({ tmpdir: directory, env: { NODE_PMIX_LIBRARY: '/nowhere' } }), {
      code: 'PMIX_ERR_NOT_AVAILABLE',
    });
    assert.deepEqual(readdirSync(directory), []);
  });

  it('runs more jobs than it remembers', async () => {
    const jobs = await Promise.all(Array.from({ length: 70 }, () => host.launch([{ command: 'true' }])));
    const statuses = await Promise.all(jobs.map(async (job) => (await job.wait()).status));
    assert.deepEqual(statuses, Array(70).fill(0));
    const last = await host.launch([appOf(client((pmix) => pmix.fence()))]);
    assert.equal((await last.wait()).status, 0);
  });

  it('kills its jobs and removes its files when it is stopped', async () => {
    const other = await LocalHost.start({ tmpdir: directory });
    assert.ok(other.uri.startsWith(`${other.nspace}.0;tcp`), other.uri);
    const job = await other.launch([sleeper]);
    await other.stop();
    assert.equal((await job.wait()).status, 137);
    assert.deepEqual(
      [stateOf(other.pid), stateOf(job.pids[0]), readdirSync(directory)],
      [undefined, undefined, []],
    );
    await assert.rejects(other.launch([sleeper]), { code: 'PMIX_ERR_UNREACH', message: /has been stopped/ });
  });

  it('rejects what waits for it when it is killed', async () => {
    const other = await LocalHost.start({ tmpdir: directory });
    const job = await other.launch([sleeper]);
    process.kill(other.pid, 'SIGKILL');
    await assert.rejects(job.wait(), { code: 'PMIX_ERR_UNREACH', message: /ended with SIGKILL/ });
    await assert.rejects(textsOf(job), { code: 'PMIX_ERR_UNREACH' });
    process.kill(job.pids[0]);
    await until(() => readdirSync(directory).length === 0, 'the files had gone');
  });

  it('ends with its parent, which `unref` lets exit', async () => {
    const script = `
      import { LocalHost } from 'pmix/host';
      const host = (await LocalHost.start({ tmpdir: process.argv[1] })).unref();
      const job = await host.launch([{ command: 'sleep', args: ['100'] }]);
      console.log(host.pid, job.pids[0]);`;
    const parent = spawn(process.execPath, ['--input-type=module', '--eval', script, directory], {
      cwd: checkout,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const [[line], [status]] = await Promise.all([
      once(createInterface(parent.stdout), 'line'),
      once(parent, 'exit'),
    ]);
    assert.equal(status, 0);
    await until(() => !line.split(' ').some(stateOf), 'the host and its job had ended');
    assert.deepEqual(readdirSync(directory), []);
  });
});
