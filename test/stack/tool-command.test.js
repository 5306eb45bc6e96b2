// pmix ps, psets, tail, events, signal, query and doctor, as a user runs them.
import assert from 'node:assert/strict';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { library } from 'pmix';
import { LocalHost } from 'pmix/host';
import { pmixCommand, stack } from '../support/stack.js';
import { oneShotLaunchers, Site, until, useSite } from '../support/tool.js';

const jsonLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

async function output(site, ...args) {
  const { status, stdout, stderr } = await site.pmix(...args).ended;
  assert.deepEqual([status, stderr], [0, '']);
  return Buffer.from(stdout, 'latin1').toString();
}

async function fails(site, args, expected, message) {
  const { status, stdout, stderr } = await site.pmix(...args).ended;
  assert.deepEqual([status, stdout], [expected, ''], stderr);
  assert.match(stderr, message);
}

for (const [name, launcher] of Object.entries(oneShotLaunchers)) {
  describe(`the command under ${name}`, () => {
    let site, job, nspace;

    before(async () => {
      site = new Site();
      const hostile = join(site.folder, 'red\x1b[31m\u202e');
      copyFileSync('/bin/sh', hostile);
      const report = 'echo "rank $PMIX_RANK is pid $$"';
      const working = `trap 'echo "usr1 $PMIX_RANK"' USR1; ${report};
        while [ ! -e "$TMPDIR/end" ]; do echo tick >&2; sleep 0.2 & wait; done; printf '\\377\\000last'`;
      const apps = [
        '-n',
        '1',
        '--pset',
        'ice',
        'sh',
        '-c',
        report,
        ':',
        '-n',
        '2',
        '--pset',
        'ocean',
        hostile,
        '-c',
        working,
      ];
      job = await site.withPids(site.start([...launcher, ...apps]), 3);
      [{ nspace }] = await until(async () => {
        const rows = JSON.parse(await output(site, 'ps', '--json'));
        return rows[0].exitCode === 0 && rows;
      });
    });
    after(() => site.close());

    it('ps prints one object for each process, or a table with no control characters', async () => {
      const [json, table] = await Promise.all([
        output(site, 'ps', '--json', '--pid', String(job.pid)),
        output(site, 'ps'),
      ]);
      const rows = JSON.parse(json);
      assert.deepEqual(Object.keys(rows[0]), [
        'nspace',
        'rank',
        'pid',
        'host',
        'state',
        'executable',
        'exitCode',
        'cpu',
        'rss',
      ]);
      assert.deepEqual(
        rows.map(({ pid, state, exitCode }) => [pid, state, exitCode]),
        job.pids.map((pid, rank) => (rank === 0 ? [pid, 'terminated', 0] : [pid, 'running', null])),
      );
      assert.ok(rows[1].executable.endsWith('red\x1b[31m\u202e'));
      assert.match(
        table,
        new RegExp(
          `^NSPACE +RANK +PID.*\n.* 0 +${job.pids[0]} .* terminated +0 .*sh\n.*red\\\\u001b\\[31m\\\\u202e\n`,
        ),
      );
      assert.doesNotMatch((json + table).replaceAll('\n', ''), /[\p{Cc}\u202e]/u);
    });

    it('ps shows the tree, and the servers', async () => {
      const [json, drawn, servers] = await Promise.all([
        output(site, 'ps', '--tree', '--json'),
        output(site, 'ps', '--tree'),
        output(site, 'ps', '--servers', '--json'),
      ]);
      const { pid, jobs } = JSON.parse(json);
      assert.deepEqual([pid, jobs.length, JSON.parse(servers)[0].pid], [job.pid, 1, job.pid]);
      assert.deepEqual(
        jobs[0].applications.map(({ appnum, processes }) => [appnum, processes.map(({ rank }) => rank)]),
        [
          [0, [0]],
          [1, [1, 2]],
        ],
      );
      assert.match(
        drawn,
        /^session .*\n└─ job .*\n {3}├─ application 0: .*\n {3}│ {2}└─ rank 0: pid \d+ on .*, terminated, exit 0\n/,
      );
    });

    it('psets lists the members', async () => {
      const [table, json] = await Promise.all([
        output(site, 'psets'),
        output(site, 'psets', 'ocean', '--json'),
        fails(site, ['psets', 'invented'], 1, /no process set or group 'invented'/),
      ]);
      assert.ok(table.includes(`\nocean  set   2     ${nspace}:1-2\n`), table);
      assert.deepEqual(JSON.parse(json), [
        { name: 'ocean', kind: 'set', members: [1, 2].map((rank) => ({ nspace, rank })) },
      ]);
    });

    it('query answers with qualifiers, and names the key that has no answer', async () => {
      const [text, json] = await Promise.all([
        output(site, 'query', 'job_size', 'PMIX_QUERY_NUM_PSETS', '--nspace', nspace),
        output(site, 'query', 'pset_membership', '-q', 'pset_name=ice', '--json'),
        fails(site, ['query', 'queue_list'], 1, /no answer to PMIX_QUERY_QUEUE_LIST/),
      ]);
      assert.equal(text, 'PMIX_JOB_SIZE: 3\nPMIX_QUERY_NUM_PSETS: 2\n');
      assert.deepEqual(JSON.parse(json), { PMIX_QUERY_PSET_MEMBERSHIP: [{ nspace, rank: 0 }] });
    });

    it('is quiet on a closed pipe, and leaves on an interrupt', async () => {
      const [piped, interrupted] = [site.pmix('tail', '--json'), site.pmix('ps', '--watch')];
      await Promise.all([piped.printed(/tick/), interrupted.printed(/running/)]);
      piped.child.stdout.destroy();
      interrupted.child.kill('SIGINT');
      const ended = await Promise.all([piped.ended, interrupted.ended]);
      assert.deepEqual(
        ended.map(({ status, stderr }) => [status, stderr]),
        [
          [0, ''],
          [130, ''],
        ],
      );
    });

    it('doctor sees the server and what it supports', async () => {
      const report = JSON.parse(await output(site, 'doctor', '--json', '--pid', String(job.pid)));
      const supports = {
        groups: true,
        bootstrap: stack.pmix >= 6 ? 'native' : 'portable',
        sets: true,
        tools: true,
      };
      assert.deepEqual(
        report.servers.map((server) => [server.pid, server.supports]),
        [[job.pid, supports]],
      );
      assert.deepEqual(
        [report.library.major, report.library.reason, report.problems],
        [stack.pmix, 'the server runs it', []],
      );
      if (stack.prrte)
        assert.deepEqual(report.launchers.find((one) => one.name === 'prterun').supports, supports);
    });

    if (stack.conda) {
      it('doctor says what to do about a libpmix of another version', async () => {
        const env = {
          LD_LIBRARY_PATH: undefined,
          CONDA_PREFIX: undefined,
          NODE_PMIX_LIBRARY: 'libpmix.so.2',
        };
        const { status, stdout } = await site.start([...pmixCommand, 'doctor'], env).ended;
        assert.equal(status, 1);
        assert.match(stdout, /because +NODE_PMIX_LIBRARY names it/);
        assert.match(
          stdout,
          new RegExp(
            `Problem: The server ${job.pid} runs PMIx ${stack.pmix}.* Unset NODE_PMIX_LIBRARY, or set it to ${stack.conda}`,
          ),
        );
      });
    }

    it('tail, events and ps --watch follow a signal and the end of the job', async () => {
      const followers = [
        site.pmix('tail', '--rank', '2'),
        site.pmix('tail', '--json'),
        site.pmix('ps', '--watch', '--json', '--interval', '0.1'),
        site.pmix('events', '--json'),
      ];
      const [raw, pieces, watch, events] = followers;
      await Promise.all([
        until(() => raw.stderr.includes('tick')),
        pieces.printed(/tick/),
        watch.printed(/running/),
        events.printed(/ocean/),
      ]);
      assert.deepEqual(
        JSON.parse(await output(site, 'signal', 'usr1', '--rank', '2', '--json')).map(({ pid }) => pid),
        [job.pids[2]],
      );
      await Promise.all([
        fails(site, ['signal', 'USR1', '--rank', '2-3'], 1, /no rank 3/),
        fails(site, ['signal', 'USR1', '--rank', '0'], 1, /already ended/),
      ]);
      await raw.printed(/usr1/);
      site.open('end');
      const ended = await Promise.all([job, ...followers].map((one) => one.ended));
      assert.deepEqual(
        ended.map(({ status }) => status),
        [0, 0, 0, 0, 0],
        ended
          .slice(1)
          .map(({ stderr }) => stderr)
          .join(''),
      );
      // A launcher may also hand over what it had cached from before.
      const withoutStart = (text) => text.replace(/^rank \d is pid \d+\n/, '');
      assert.equal(withoutStart(raw.stdout), 'usr1 2\n\xff\0last');
      const ofRankOne = jsonLines(pieces.stdout).filter(
        ({ rank, stream }) => rank === 1 && stream === 'stdout',
      );
      assert.equal(
        withoutStart(ofRankOne.map(({ text, base64 }) => text ?? atob(base64)).join('')),
        '\xff\0last',
      );
      assert.equal(jsonLines(watch.stdout)[0].length, 3);
      const heard = jsonLines(events.stdout);
      assert.deepEqual(
        heard
          .filter(({ code }) => code === 'PMIX_PROCESS_SET_DEFINE')
          .map(({ info }) => info.PMIX_PSET_NAME)
          .sort(),
        ['ice', 'ocean'],
      );
      assert.deepEqual(
        heard
          .filter(({ code }) => code === 'PMIX_EVENT_JOB_END')
          .map(({ info }) => info.PMIX_EVENT_AFFECTED_PROC.nspace),
        [nspace],
      );
    });
  });
}

describe('the command with no server', () => {
  const site = useSite();

  it('doctor says which libpmix it found, or why it found none', async () => {
    const missing = site().start([...pmixCommand, 'doctor'], { NODE_PMIX_LIBRARY: '/no/libpmix.so' });
    const text = await output(site(), 'doctor');
    assert.ok(text.startsWith(`libpmix  ${library().path}\n`), text);
    assert.match(text, /No server of this user is running[^]*No problem found/);
    assert.equal((await missing.ended).status, 1);
    assert.match(missing.stdout, /Problem: .*NODE_PMIX_LIBRARY[^]*\/no\/libpmix\.so/);
  });
});

describe('the command on a host that outlives its jobs', () => {
  const site = useSite();

  it('ps lists a dozen jobs, and warns of nothing', async () => {
    const host = await LocalHost.start({ tmpdir: site().folder });
    for (let job = 0; job < 12; job++) await host.launch([{ command: 'cat' }], { stdin: 0 });
    assert.equal(JSON.parse(await output(site(), 'ps', '--json')).length, 12);
    await host.stop();
  });

  it('ps --watch ends with the job that was chosen', async () => {
    const host = await LocalHost.start({ tmpdir: site().folder });
    const job = await host.launch([{ command: 'cat' }], { stdin: 0 });
    const watch = site().pmix('ps', '--watch', '--json', '--interval', '0.1', '--nspace', job.nspace);
    await watch.printed(/running/);
    job.stdin.end();
    assert.equal((await watch.ended).status, 0);
    assert.equal(jsonLines(watch.stdout).at(-1)[0].exitCode, 0);
    await host.stop();
  });
});
