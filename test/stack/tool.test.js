// The Tool class against launchers that outlive their jobs: a PRRTE DVM and the local host.
import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Proc, Tool } from 'pmix';
import { onEachLauncher } from '../support/launch.js';
import { stack } from '../support/stack.js';
import { collect, gate, until, useSite } from '../support/tool.js';

onEachLauncher('a tool', ({ launcher, harness, launch }) => {
  const site = useSite();
  let tool;
  beforeEach(async () => (tool = await Tool.attach({ pid: (await harness()).pid })));
  afterEach(() => tool.detach());

  const shell = (script, count = 1, directives) => ({
    command: 'sh',
    args: ['-c', `TMPDIR='${site().folder}'; ${script}`],
    count,
    directives,
  });
  const stateOf = async (proc) => (await tool.processes(proc))[0].state;

  /** Reads on until each of the first ranks has printed `text`, and returns what they printed. */
  async function readUntil({ output }, size, text) {
    const printed = Array(size).fill('');
    while (!printed.every((all) => all.includes(text))) {
      const { value } = await output.next();
      printed[value.rank] += Buffer.from(value.data);
    }
    return printed;
  }

  it('lists the processes with their true pids and states', async () => {
    const job = await tool.spawn([shell('echo $$'), shell(`echo $$; ${gate('end')}`, 2)]);
    const pids = (await readUntil(job, 3, '\n')).map(Number);
    await until(async () => (await tool.processes(job))[0].exitCode === 0);
    const rows = await tool.processes();
    assert.deepEqual(
      rows.map(({ executable, ...row }) => ({
        ...row,
        executable: executable.replace(/^(\/usr)?\/bin\//, ''),
      })),
      pids.map((pid, rank) => ({
        nspace: job.nspace,
        rank,
        pid,
        host: launcher === 'prrte' ? hostname().split('.')[0] : hostname(),
        state: rank === 0 ? 'terminated' : 'running',
        executable: 'sh',
        exitCode: rank === 0 ? 0 : null,
      })),
    );
    assert.deepEqual(await tool.processes(job.nspace), rows);
    await assert.rejects(tool.processes('invented'), {
      code: 'PMIX_ERR_NOT_FOUND',
      message: /no job 'invented'/,
    });
    await assert.rejects(tool.processes(new Proc(job.nspace, 3)), /ranks 0 to 2, and no rank 3/);
    site().open('end');
    assert.equal((await job.wait()).status, 0);
  });

  // PRRTE 3 ends even a recoverable job with its first failure.
  if (launcher === 'local' || stack.prrte.major > 3) {
    it("never shows a failed rank's exit code as 0", async () => {
      const job = await launch(
        [
          {
            command: 'sh',
            args: ['-c', `while [ ! -e '${site().folder}/go' ]; do sleep 0.05; done; exit 5`],
          },
          { main: ({ send, receive }) => (send(), receive()) },
        ],
        { recoverable: true, direct: true },
      );
      await job.ranks[1].receive();
      site().open('go');
      const [{ state, exitCode }] = await until(async () => {
        const rows = await tool.processes();
        return rows.length > 0 && !['running', 'connected'].includes(rows[0].state) && rows;
      });
      assert.equal(state, 'term-non-zero');
      assert.equal(exitCode, launcher === 'prrte' ? null : 5);
      job.ranks[1].send();
      await job.wait();
    });
  }

  it("tells tools from applications, and sees another launch's sets and groups", async () => {
    const run = async (pmix, { send, receive }) => {
      const group = await pmix.groupConstruct(
        'seen',
        [pmix.self, ...pmix.peers].sort((a, b) => a.rank - b.rank),
        { PMIX_GROUP_ASSIGN_CONTEXT_ID: true },
      );
      send([pmix.self.nspace, process.pid]);
      await receive();
      await group.destruct();
    };
    const job = await launch([{ run, count: 2, pset: 'ocean' }], { direct: true });
    const [[nspace, first], [, second]] = await Promise.all(job.ranks.map((rank) => rank.receive()));
    const jobs = await tool.jobs();
    const applications = jobs.filter(({ kind }) => kind === 'application');
    assert.deepEqual(
      applications.map((one) => [one.nspace, one.processes.map(({ pid }) => pid)]),
      [[nspace, [first, second]]],
    );
    if (launcher === 'prrte')
      assert.ok(jobs.some((one) => one.kind === 'tool' && one.nspace.startsWith('prun')));
    const { pid, tmpdir } = await harness();
    assert.deepEqual(
      (await Tool.discover({ tmpdir })).map((server) => server.pid),
      [pid],
    );
    const members = [new Proc(nspace, 0), new Proc(nspace, 1)];
    assert.deepEqual(await tool.psets(), ['ocean']);
    assert.deepEqual(await tool.psetMembers('ocean'), members);
    assert.deepEqual(await tool.groups(), ['seen']);
    assert.deepEqual(await tool.groupMembers('seen'), members);
    await assert.rejects(tool.groupMembers('invented'), { code: 'PMIX_ERR_NOT_FOUND' });
    for (const rank of job.ranks) rank.send();
    assert.equal((await job.wait()).status, 0);
  });

  it('gets every byte once and in order when one rank exits at once and others print binary data', async () => {
    const file = `${site().folder}/data`;
    const data = randomBytes(300_000);
    writeFileSync(file, data);
    const printing = shell(`cat '${file}'; printf "no newline $PMIX_RANK"`, 2);
    const expected = {
      1: `${data.toString('latin1')}no newline 1`,
      2: `${data.toString('latin1')}no newline 2`,
    };
    const digests = (texts) =>
      Object.entries(texts).map(([rank, text]) => [
        rank,
        text.length,
        createHash('sha1').update(text).digest('hex'),
      ]);

    const spawned = await tool.spawn([shell('exit 0'), printing]);
    assert.deepEqual(digests(await collect(spawned.output)), digests(expected));

    printing.args[1] = printing.args[1].replace('cat', `${gate('go')}; cat`);
    const running = await tool.spawn([shell('exit 0'), printing], {
      PMIX_FWD_STDOUT: false,
      PMIX_FWD_STDERR: false,
    });
    const [all, one] = [
      await tool.iofPull([running]),
      await tool.iofPull([new Proc(running.nspace, 2)], ['stdout']),
    ];
    site().open('go');
    assert.deepEqual(digests(await collect(all)), digests(expected));
    assert.deepEqual(digests(await collect(one)), digests({ 2: expected[2] }));
  });

  it('keeps the streams apart, and gives a failed job its status', async () => {
    const job = await tool.spawn([shell(`echo out; echo error >&2; ${gate('fail')}; exit 7`)]);
    site().open('fail');
    assert.equal((await job.wait()).status, 7);
    assert.deepEqual(await collect(job.output, 'stderr'), { 0: 'error\n' });
    assert.equal((await (await tool.spawn([shell('exit 7')])).wait()).status, 7);
    await assert.rejects(job.release(), /not started with PMIX_DEBUG_STOP_IN_INIT/);
    await assert.rejects(tool.spawn([{ command: '/no/such/program' }]), /Check that the program exists/);
  });

  it('stops a pull on close or abort, and reports output that was not read in time', async () => {
    const job = await tool.spawn([shell(`${gate('go')}; head -c 200000 /dev/zero`)], {}, { limit: 10_000 });
    const closed = await tool.iofPull([job]);
    await closed.close();
    const stop = new AbortController();
    const [aborted, kept] = [await tool.iofPull([job], ['stdout'], {}, stop), await tool.iofPull([job])];
    stop.abort();
    site().open('go');
    await job.wait();
    assert.deepEqual(await collect(closed), {});
    await assert.rejects(collect(aborted), { name: 'AbortError' });
    assert.equal((await collect(kept))[0].length, 200_000);
    await assert.rejects(collect(job.output), { code: 'PMIX_ERR_OUT_OF_RESOURCE', message: /10000 bytes/ });
  });

  it("writes to a rank's standard input", async () => {
    const data = randomBytes(300_000);
    const job = await tool.spawn([{ command: 'sha1sum' }]);
    await tool.iofPush([new Proc(job.nspace, 0)], 'first');
    await pipeline(Readable.from([data.subarray(0, 1), Buffer.alloc(0), data.subarray(1)]), job.stdin);
    assert.deepEqual(await collect(job.output), {
      0: `${createHash('sha1').update('first').update(data).digest('hex')}  -\n`,
    });
  });

  it('signals the chosen ranks and no others', async () => {
    const script = `process.on('SIGUSR2', () => console.log('got')).on('SIGHUP', () => process.exit());
      setInterval(() => {}, 1000); console.log('up');`;
    const start = (count) => tool.spawn([{ command: process.execPath, args: ['-e', script], count }]);
    const [job, other] = [await start(2), await start(1)];
    await Promise.all([readUntil(job, 2, 'up'), readUntil(other, 1, 'up')]);
    const chosen = new Proc(job.nspace, 1);
    await tool.signal([chosen], 'SIGSTOP');
    await until(async () => (await stateOf(chosen)) === 'stopped');
    await tool.signal([chosen], 'SIGCONT');
    await tool.signal([chosen], 'SIGUSR2');
    const { value } = await job.output.next();
    assert.deepEqual([value.rank, String(Buffer.from(value.data))], [1, 'got\n']);
    await job.kill('SIGHUP');
    assert.deepEqual([await collect(job.output), await stateOf(other)], [{}, 'running']);
    await other.kill('SIGKILL');
    assert.deepEqual([await collect(other.output), (await other.wait()).status], [{}, 137]);
  });

  it("hears of a job's end", async () => {
    const events = tool.events('PMIX_EVENT_JOB_END');
    await events.ready;
    const job = await tool.spawn([{ command: 'true' }]);
    let heard;
    for await (heard of events) if (heard.info.PMIX_EVENT_AFFECTED_PROC.nspace === job.nspace) break;
    assert.equal(heard.info.PMIX_JOB_TERM_STATUS, 0);
  });

  it('refuses arguments that PMIx would take for everybody', async () => {
    const job = new Proc('job');
    for (const procs of [[], [new Proc('')], null, job]) {
      await assert.rejects(tool.signal(procs, 'SIGTERM'), TypeError);
      await assert.rejects(tool.iofPull(procs), TypeError);
      await assert.rejects(tool.iofPush(procs, 'x'), TypeError);
    }
    for (const signal of [0, 65, 1.5, 'TERM', 'toString'])
      await assert.rejects(tool.signal([job], signal), TypeError);
    for (const channels of [[], ['stdin'], 'stdout'])
      await assert.rejects(tool.iofPull([job], channels), TypeError);
    await assert.rejects(tool.iofPush([job], 7), TypeError);
    await assert.rejects(tool.iofPull([job]), { code: 'PMIX_ERR_NOT_FOUND' });
  });

  it('shares the connection among handles', async () => {
    const second = await Tool.attach(tool.server);
    await second.detach();
    await assert.rejects(second.jobs(), { code: 'PMIX_ERR_INIT' });
    assert.equal(await tool.isConnected(), true);
    assert.deepEqual(await tool.psets(), []);
  });
});
