import assert from 'node:assert/strict';
import { init, startJob } from '../support/pmi1-server.js';
import { seeded } from '../support/pmi1.js';

const requests = [
  init,
  ...['get_maxes', 'get_universe_size', 'get_appnum', 'get_my_kvsname', 'barrier_in'].map(
    (name) => `cmd=${name}`,
  ),
  'cmd=put kvsname=job key=k value=a b=c',
  'cmd=get kvsname=job key=k',
  'cmd=publish_name service=s port=p',
  'cmd=lookup_name service=s',
  'cmd=unpublish_name service=s',
  'cmd=abort exitcode=3 message=no luck',
  'cmd=finalize',
  'mcmd=spawn\nnprocs=1\nexecname=a\ntotspawns=1\nspawnssofar=1\nargcnt=1\narg1=x\npreput_num=1\n' +
    'preput_key_0=k\npreput_val_0=v\ninfo_num=1\ninfo_key_0=i\ninfo_val_0=j\nendcmd',
];

const splinters = [
  ...[
    ' ',
    '\t',
    '=',
    '\n',
    '\r',
    '\0',
    '\\',
    '\x1b[2J',
    '\u009b',
    '\u202e',
    'é',
    '-',
    '99999999999',
    '__proto__',
  ],
  ...['cmd=', ' value=', ' key=', 'endcmd\n', 'mcmd=spawn\n', 'x'.repeat(1100), ' '.repeat(4090)],
].map((text) => Buffer.from(text));

function damaged(random) {
  let bytes = Buffer.from(`${requests[random(requests.length)]}\n`);
  for (let blows = random(3); blows > 0; blows--) {
    const at = random(bytes.length);
    const inserted = [[], [random(256)], splinters[random(splinters.length)]][random(3)];
    bytes = Buffer.concat([bytes.subarray(0, at), Buffer.from(inserted), bytes.subarray(at + random(4))]);
  }
  return bytes;
}

async function play(messages, cut) {
  const services = { publish() {}, unpublish() {}, spawn() {}, lookup: (service) => service };
  const { ranks, aborts } = startJob(services);
  const replies = [];
  for (const bytes of messages) {
    for (let from = 0, to; from < bytes.length; from = to) {
      to = from + cut(bytes.length);
      replies.push(...ranks[0].write(bytes.subarray(from, to)));
    }
    replies.push(...(await ranks[0].ask()));
  }
  return { replies, aborts };
}

describe('the PMI-1 parser, given damaged requests', () => {
  it('answers in whole lines or ends the job in one printable line, wherever the bytes are cut', async () => {
    const random = seeded(1);
    const seen = { replies: 0, aborts: 0 };
    for (let round = 0; round < 5000; round++) {
      const messages = Array.from({ length: 3 }, () => damaged(random));
      const context = `round ${round}: ${JSON.stringify(messages.join(''))}`;
      const whole = await play(messages, (length) => length);
      assert.deepEqual(await play(messages, (length) => 1 + random(length)), whole, context);
      for (const reply of whole.replies) assert.match(reply, /^cmd=[a-z_]+ rc=(0|-1)( [^\n\0]*)?$/, context);
      assert.ok(whole.aborts.length <= 1, context);
      for (const { message } of whole.aborts) assert.match(message, /^rank 0 [^\p{Cc}\p{Cf}]+$/u, context);
      seen.replies += whole.replies.length;
      seen.aborts += whole.aborts.length;
    }
    assert.ok(seen.replies > 2000 && seen.aborts > 2000, JSON.stringify(seen));
  });
});
