import assert from 'node:assert/strict';
import { pmi1Environment, pmi1Limits, Pmi1Server } from 'pmix/pmi1';
import { init, openJob, startJob } from '../support/pmi1-server.js';

const spawnBlock = (...lines) => ['mcmd=spawn', 'nprocs=1', 'execname=a', ...lines, 'endcmd'];
const onlyBlock = ['totspawns=1', 'spawnssofar=1'];

describe('Pmi1Server', () => {
  it('describes the job before any barrier', () => {
    const { ranks } = openJob({ size: 3, universeSize: 8, appnum: (rank) => rank * 2, nodes: [0, 1, 1] });
    const questions = ['maxes', 'universe_size', 'appnum', 'my_kvsname'].map((what) => `cmd=get_${what}`);
    assert.deepEqual(
      ranks[2].say(init, ...questions, 'cmd=get kvsname=job key=PMI_process_mapping', 'cmd=finalize'),
      [
        'cmd=response_to_init rc=0 pmi_version=1 pmi_subversion=1',
        'cmd=maxes rc=0 kvsname_max=256 keylen_max=64 vallen_max=1024',
        'cmd=universe_size rc=0 size=8',
        'cmd=appnum rc=0 appnum=4',
        'cmd=my_kvsname rc=0 kvsname=job',
        'cmd=get_result rc=0 value=(vector,(0,1,1),(1,1,2))',
        'cmd=finalize_ack rc=0',
      ],
    );
  });

  it('keeps values intact and last in the reply, however the lines are cut', () => {
    const values = [
      'a b  c',
      ' edges\t ',
      'x=1 key=y rc=-1 cmd=abort',
      '',
      '\\ \r',
      'é'.repeat(512),
      'v'.repeat(1024),
    ];
    const key = 'k'.repeat(64);
    for (const value of values) {
      const [rank] = startJob().ranks;
      const bytes = Buffer.from(
        `cmd=put kvsname=job key=${key} value=${value}\ncmd=get kvsname=job key=${key}\n`,
      );
      const expected = ['cmd=put_result rc=0', `cmd=get_result rc=0 value=${value}`];
      assert.deepEqual(
        [...bytes].flatMap((byte) => rank.write([byte])),
        expected,
      );
      assert.deepEqual(rank.write(bytes), expected);
    }
  });

  it('takes fields in any order, with extra ones and extra white space', () => {
    const [rank] = startJob().ranks;
    assert.deepEqual(
      rank.say(
        'value=v key=k cmd=put',
        'cmd=put value=w key=l',
        '  key=k \t extra=1  cmd=get ',
        'cmd=get key=l',
      ),
      [
        'cmd=put_result rc=0',
        'cmd=put_result rc=0',
        'cmd=get_result rc=0 value=v',
        'cmd=get_result rc=0 value=w',
      ],
    );
  });

  it('answers a put or get that cannot be done with an error, and goes on', () => {
    const { ranks, aborts } = startJob();
    const replies = ranks[0].say(
      'cmd=get key=missing',
      'cmd=put kvsname=other key=k value=v',
      `cmd=put key=${'k'.repeat(65)} value=v`,
      `cmd=put key=k value=${'é'.repeat(513)}`,
      'cmd=get key=k',
    );
    assert.deepEqual(replies, [
      'cmd=get_result rc=-1 msg=key_not_found',
      'cmd=put_result rc=-1 msg=unknown_kvsname',
      'cmd=put_result rc=-1 msg=a_key_has_1_to_64_bytes',
      'cmd=put_result rc=-1 msg=a_value_has_at_most_1024_bytes',
      'cmd=get_result rc=-1 msg=key_not_found',
    ]);
    assert.deepEqual(aborts, []);
  });

  it('bounds what a rank stores, and does not count a replaced value twice', () => {
    const [greedy, other] = startJob({ size: 2 }).ranks;
    const put = (rank, key) => rank.say(`cmd=put key=${key} value=${'v'.repeat(1024)}`)[0];
    const tries = pmi1Limits.storedPerRank / 1024;
    const replies = Array.from({ length: tries }, (_, key) => put(greedy, key));
    assert.ok(replies.lastIndexOf('cmd=put_result rc=0') > tries * 0.9);
    assert.match(replies.at(-1), /rc=-1 msg=a_rank_may_store_at_most_16777216_bytes/);
    assert.equal(put(greedy, 0), 'cmd=put_result rc=0');
    assert.equal(put(other, 'its-own'), 'cmd=put_result rc=0');
  });

  it('holds each barrier until all ranks are in it', () => {
    const { ranks } = startJob({ size: 3 });
    for (const [first, second, last] of [ranks, ranks.toReversed()]) {
      assert.deepEqual([...first.say('cmd=barrier_in'), ...second.say('cmd=barrier_in'), ...first.say()], []);
      assert.deepEqual(
        [last.say('cmd=barrier_in'), first.say(), second.say()].flat(),
        Array(3).fill('cmd=barrier_out rc=0'),
      );
    }
  });

  it('hands new puts to the other servers of the job at each barrier', async () => {
    const given = [];
    const exchange = async (values) => {
      if (given.push(values) === 3) throw new Error('the network is down');
      return [['theirs', 'far']];
    };
    const { ranks, aborts } = startJob({ size: 2, localSize: 1, exchange });
    await ranks[0].ask('cmd=put key=mine value=near', 'cmd=barrier_in');
    assert.deepEqual(await ranks[0].ask('cmd=get key=theirs', 'cmd=barrier_in'), [
      'cmd=get_result rc=0 value=far',
      'cmd=barrier_out rc=0',
    ]);
    assert.deepEqual(await ranks[0].ask('cmd=barrier_in'), []);
    assert.deepEqual(given, [[['mine', 'near']], [], []]);
    assert.match(aborts[0].message, /^rank 0 could not pass a PMI-1 barrier: the network is down$/);
  });

  it('offers 1.1 to a client that asks for version 2, and refuses PMI-2 by name', () => {
    const { ranks, aborts } = openJob();
    assert.deepEqual(ranks[0].say('cmd=init pmi_version=2 pmi_subversion=0'), [
      'cmd=response_to_init rc=0 pmi_version=1 pmi_subversion=1',
    ]);
    ranks[0].write('38    cmd=fullinit;pmirank=0;threaded=FALSE;');
    assert.match(aborts[0].message, /^rank 0 .*PMI-2, but only PMI-1\.1 is served/);
  });

  it('lets a rank initialise again, and tells the launcher of each change', () => {
    const changes = [];
    const { ranks, aborts } = openJob({
      initialized: () => changes.push('in'),
      finalized: () => changes.push('out'),
    });
    assert.equal(ranks[0].say(init, init, 'cmd=finalize', init, 'cmd=finalize').length, 5);
    ranks[0].close();
    assert.deepEqual([changes, aborts], [['in', 'out', 'in', 'out'], []]);
  });

  it("makes an abort's code the status, also from inside a barrier", () => {
    const cases = [
      ['cmd=abort', 1, 'code 1'],
      ['cmd=abort exitcode=0', 0, 'code 0'],
      ['cmd=abort exitcode=-1', 255, 'code -1'],
      ['cmd=abort exitcode=256 message=abort', 1, 'code 256'],
      [
        'cmd=abort exitcode=42 message=the ice melted: t=3 \x1b[2J',
        42,
        'code 42: "the ice melted: t=3 \\u001b[2J"',
      ],
      ['cmd=abort exitcode=7 error_msg=no luck', 7, 'code 7: "no luck"'],
    ];
    for (const [line, status, words] of cases) {
      const { ranks, aborts } = startJob({ size: 2 });
      assert.deepEqual(ranks[1].say('cmd=barrier_in', line, 'cmd=abort exitcode=9'), []);
      assert.deepEqual(aborts, [{ rank: 1, status, message: `rank 1 aborted with ${words}` }]);
    }
  });

  it('passes names to the launcher, and its refusals back', async () => {
    const names = new Map();
    const [rank] = startJob({
      publish: (service, port) => names.set(service, port),
      lookup: (service) => names.get(service),
      unpublish: (service) => names.delete(service) || assert.fail('no such\nname = here'),
    }).ranks;
    const talk = [
      ['cmd=publish_name service=the ocean port=a=b', 'cmd=publish_result rc=0'],
      ['cmd=lookup_name service=the ocean', 'cmd=lookup_result rc=0 port=a=b'],
      ['cmd=unpublish_name service=the ocean', 'cmd=unpublish_result rc=0'],
      ['cmd=lookup_name service=the ocean', 'cmd=lookup_result rc=-1 msg=service_not_found'],
      ['cmd=unpublish_name service=ice', 'cmd=unpublish_result rc=-1 msg=no_such_name_here'],
    ];
    for (const [request, reply] of talk) assert.deepEqual(await rank.ask(request), [reply]);
    assert.deepEqual(await rank.ask(...spawnBlock(...onlyBlock)), [
      'cmd=spawn_result rc=-1 msg=the_launcher_does_not_support_spawn',
    ]);
  });

  it('reads a spawn of several programs, with arguments numbered from 0 or 1', async () => {
    const requests = [];
    const [rank] = startJob({ spawn: (request) => requests.push(request) }).ranks;
    const preput = ['preput_num=1', 'preput_key_0=PORT', 'preput_val_0=p q'];
    const info = ['info_num=1', 'info_key_0=wdir', 'info_val_0=/a b'];
    const replies = await rank.ask(
      ...spawnBlock('totspawns=2', 'spawnssofar=1', 'arg1=x = y', 'arg2=', 'argcnt=2', ...preput),
      ...spawnBlock('totspawns=2', 'spawnssofar=2', 'argcnt=1', 'arg0=endcmd', ...info),
    );
    assert.deepEqual(replies, ['cmd=spawn_result rc=0']);
    const apps = [
      { command: 'a', args: ['x = y', ''], count: 1, info: {} },
      { command: 'a', args: ['endcmd'], count: 1, info: { wdir: '/a b' } },
    ];
    assert.deepEqual(requests, [{ apps, values: { PORT: 'p q' } }]);
  });

  it('ends the job at a bad line, and names the rank and the line', () => {
    const flood = Array.from({ length: 300 }, (_, at) => `arg${at}=${'a'.repeat(4000)}`);
    const cases = [
      [['cmd=get_maxes'], /before init: "cmd=get_maxes"/],
      [['mcmd=spawn'], /before init: "mcmd=spawn"/],
      [['cmd=init pmi_version=one'], /pmi_version= is not an integer: "cmd=init pmi_version=one"/],
      [[init, 'cmd=finalize', 'cmd=get_appnum'], /after finalize: "cmd=get_appnum"/],
      [[init, 'cmd=barrier_in', 'cmd=barrier_in'], /before the reply to its last one: "cmd=barrier_in"/],
      [[init, 'cmd=barrier_in group=0,1'], /needs PMI-1\.2/],
      [[init, 'cmd=dance'], /unknown command: "cmd=dance"/],
      [[init, 'hello there'], /not a list of name=value: "hello there"/],
      [[init, ''], /without cmd=: ""/],
      [[init, 'cmd=put key=k'], /without value=: "cmd=put key=k"/],
      [[init, 'cmd=get key=a key=b'], /repeats "key"/],
      [[init, 'cmd=put key=k value=a\0b'], /not text: "cmd=put key=k value=a\\u0000b"/],
      [
        [init, `cmd=put key=k value=${'v'.repeat(5000)}`],
        /more than 4096 bytes: "cmd=put key=k value=v{100}"\.\.\.$/,
      ],
      [[init, 'mcmd=spawn', 'cmd=get_maxes'], /in the middle of a spawn: "cmd=get_maxes"/],
      [
        [init, ...spawnBlock(...onlyBlock, 'argcnt=2000000000')],
        /does not match its lines: "argcnt=2000000000"/,
      ],
      [[init, ...spawnBlock('totspawns=2', 'spawnssofar=2')], /out of order: "spawnssofar=2"/],
      [[init, ...spawnBlock(...flood)], /spawn request of more than 1048576 bytes/],
    ];
    for (const [lines, complaint] of cases) {
      const { ranks, aborts } = openJob({ size: 2 });
      ranks[1].say(...lines);
      assert.deepEqual(
        aborts.map(({ rank, status }) => [rank, status]),
        [[1, 1]],
        lines.at(-1),
      );
      assert.match(aborts[0].message, /^rank 1 broke the PMI-1 protocol\. It sent /);
      assert.match(aborts[0].message, complaint);
      assert.deepEqual(ranks[0].say(init), []);
    }
  });

  it('does not wait for the end of an overlong line', () => {
    const { ranks, aborts } = startJob();
    ranks[0].write('x'.repeat(pmi1Limits.line));
    assert.equal(aborts.length, 0);
    ranks[0].write('x');
    assert.match(aborts[0].message, /more than 4096 bytes/);
  });

  it('ends the job when a rank leaves too soon', () => {
    const endings = [
      [{}, ([a]) => (a.say(init), a.close(0)), 1, /^rank 0 ended without finalizing/],
      [{}, ([a]) => (a.say(init), a.close(139)), 139, /^rank 0 ended without finalizing/],
      [{}, ([a]) => (a.write('cmd=in'), a.close()), 1, /in the middle of a PMI-1 line: "cmd=in"/],
      [{}, ([a, b]) => (a.close(), b.say(init, 'cmd=barrier_in')), 1, /^rank 0 has ended, but rank 1 waits/],
      [{}, ([a, b]) => (b.say(init, 'cmd=barrier_in'), a.close()), 1, /^rank 0 has ended, but rank 1 waits/],
      [
        { recoverable: true },
        ([a, b]) => (a.say(init), a.close(3), b.say(init, 'cmd=barrier_in')),
        1,
        /rank 1 waits/,
      ],
      [
        { recoverable: true },
        ([a, b]) => (a.say(init, 'cmd=barrier_in'), a.close(3), b.say(init, 'cmd=barrier_in')),
        1,
        /rank 1 waits/,
      ],
    ];
    for (const [options, act, status, message] of endings) {
      const { ranks, aborts } = openJob({ size: 2, ...options });
      act(ranks);
      assert.equal(aborts[0]?.status, status, String(act));
      assert.match(aborts[0].message, message);
    }
  });

  it('traces both directions', () => {
    const traces = [];
    openJob({ size: 2, trace: (trace) => traces.push(trace) }).ranks[1].say(init);
    assert.deepEqual(traces, [
      { rank: 1, direction: 'request', line: init },
      { rank: 1, direction: 'reply', line: 'cmd=response_to_init rc=0 pmi_version=1 pmi_subversion=1' },
    ]);
  });

  it('refuses options and ranks that cannot work', () => {
    const make = (options) => () => new Pmi1Server({ name: 'job', size: 2, abort() {}, ...options });
    assert.throws(make({ name: 'two words' }), /The name takes one word/);
    assert.throws(make({ size: 0 }), /The size takes a whole number/);
    assert.throws(make({ abort: undefined }), /abort takes a function/);
    assert.throws(make({ nodes: [0] }), /each of the 2 ranks; got 1/);
    assert.throws(make({ localSize: 1 }), /needs the option exchange/);
    assert.throws(make({ values: { k: 'a\nb' } }), /cannot hold a newline/);
    const { server } = openJob();
    assert.throws(() => server.connect(0, () => {}), /already connected/);
    assert.throws(() => server.connect(1, () => {}), /from 0 to 0; got 1/);
  });
});

describe('pmi1Environment', () => {
  it("keeps the user's settings, but not an outer launcher's connection", () => {
    const outer = { PMI_FD: '9', PMI_PORT: 'a:1', PMI_RANK: '5', PMI_SPAWNED: '1', GONE: undefined };
    assert.deepEqual(
      pmi1Environment({ ...outer, MV2_USE_MPIRUN_MAPPING: '1', A: 'b' }, { fd: 3, rank: 1, size: 2 }),
      {
        ...{ PMI_FD: '3', PMI_RANK: '1', PMI_SIZE: '2', PMI_VERSION: '1', PMI_SUBVERSION: '1' },
        ...{ MPIR_CVAR_PMI_VERSION: '1', MV2_USE_MPIRUN_MAPPING: '1', A: 'b' },
      },
    );
  });
});
