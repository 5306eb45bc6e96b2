import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { encodeProcessMapping, Pmi1Client, Pmi1Server, pmi1Environment, serveStream } from 'pmix/pmi1';
import { assertFails, assertPrints, layoutLines, mpichs, tour, tourLines } from '../support/pmi1.js';
import { mpiProgram } from '../support/programs.js';
import { stack } from '../support/stack.js';

/** Rank 0 of a job of two, with its server in this process. */
async function connect(options) {
  const aborts = [];
  const stream = new Duplex({ read() {}, write: (bytes, _, done) => done(connection.receive(bytes)) });
  const abort = (reason) => (aborts.push(reason), stream.push(null));
  const server = new Pmi1Server({ name: 'job', size: 2, universeSize: 5, abort });
  const connection = server.connect(0, (reply) => stream.push(reply));
  const pmi = await Pmi1Client.init({ connection: { stream, rank: 0, size: 2 }, ...options });
  return { pmi, stream, aborts };
}

describe('Pmi1Client', () => {
  for (const name of mpichs) {
    it(`works under the Hydra of ${name}`, () =>
      assertPrints([stack.mpis[name].mpiexec, '-n', '2', ...tour], tourLines([0, 0])));
  }

  it('names what is missing when no launcher started it', async () => {
    await assertFails(tour, 1, /PMIX_ERR_UNREACH.*PMI_FD is not set/);
    const env = { PMI_FD: '200', PMI_RANK: '0', PMI_SIZE: '1' };
    await assertFails(tour, 1, /PMI_FD is 200, which is not a socket/, { env });
  });

  it('carries values as they are, and refuses those that the wire cannot', async () => {
    const lines = [];
    const { pmi } = await connect({ trace: ({ line }) => lines.push(line) });
    assert.deepEqual([pmi.name, await pmi.universeSize()], ['job', 5]);
    for (const value of ['', ' a rc=-1 b ', 'v'.repeat(1023)]) {
      assert.equal((await Promise.all([pmi.put('k', value), pmi.get('k')]))[1], value);
    }
    assert.equal(lines.splice(0).length, 20);
    await assert.rejects(pmi.put('k', 'a\ncmd=abort'), /cannot hold a newline/);
    await assert.rejects(pmi.put('k', 'é'.repeat(512)), /at most 1023 bytes; got 1024/);
    await assert.rejects(pmi.put('k', 7), /A value takes a string/);
    await assert.rejects(pmi.get('two words'), /A key takes one word/);
    await assert.rejects(
      pmi.spawn([{ command: 'a', args: ['\nendcmd'] }]),
      /args\[0\] cannot hold a newline/,
    );
    await assert.rejects(pmi.spawn([{ command: 'a', count: 0 }]), RangeError);
    assert.deepEqual(lines, []);
  });

  it("rejects with the launcher's refusal, and after finalize", async () => {
    const { pmi } = await connect();
    await assert.rejects(pmi.publish('s', 'p'), {
      operation: 'publish',
      message: /does_not_support_publish/,
    });
    await Promise.all([pmi.finalize(), pmi[Symbol.asyncDispose]()]);
    await assert.rejects(pmi.appnum(), { code: 'PMIX_ERR_INIT' });
  });

  it('aborts during a barrier, and then rejects every waiting call', async () => {
    const { pmi, aborts } = await connect();
    const lost = { code: 'PMIX_ERR_LOST_CONNECTION' };
    const waiting = [assert.rejects(pmi.barrier(), lost), assert.rejects(pmi.get('k'), lost)];
    await new Promise(setImmediate);
    await Promise.all([pmi.abort(42, 'the ice melted'), ...waiting]);
    assert.deepEqual(aborts, [
      { rank: 0, status: 42, message: 'rank 0 aborted with code 42: "the ice melted"' },
    ]);
  });

  it('rejects a reply to something else', async () => {
    const { pmi, stream } = await connect();
    const barrier = pmi.barrier();
    stream.push('cmd=maxes\n');
    await assert.rejects(barrier, { code: 'PMIX_ERR_COMM_FAILURE', message: /"cmd=maxes"/ });
  });
});

describe('serveStream', () => {
  for (const name of mpichs) {
    it(`starts ${name} on a layout that no mapping can hold`, async () => {
      const aborts = [];
      // Two ranks are started, and the mapping is that of a larger job.
      const nodes = Array.from({ length: 1000 }, (_, rank) => Math.floor(Math.sqrt(rank ** 3)) % 97);
      assert.equal(encodeProcessMapping(nodes), '');
      const layout = { size: nodes.length, nodes, localSize: 2, exchange: async () => [] };
      const server = new Pmi1Server({
        name: `job${process.pid}`,
        ...layout,
        abort: (why) => aborts.push(why),
      });
      const outputs = [0, 1].map(async (rank) => {
        const child = spawn(mpiProgram('layout', name), {
          env: pmi1Environment(process.env, { fd: 3, rank, size: 2 }),
          stdio: ['ignore', 'pipe', 'inherit', 'pipe'],
          timeout: 50_000,
          killSignal: 'SIGKILL',
        });
        const close = serveStream(server, rank, child.stdio[3]);
        const [output] = await Promise.all([text(child.stdout), once(child, 'exit')]);
        await close(child.exitCode);
        return output.trim();
      });
      assert.deepEqual([await Promise.all(outputs), aborts], [layoutLines([0, 0]), []]);
    });
  }

  it('stops reading from a rank that does not read its replies', async () => {
    const unread = [];
    const stream = new Duplex({ read() {}, write: (_, __, done) => unread.push(done) });
    serveStream(new Pmi1Server({ name: 'job', size: 1, abort: assert.fail }), 0, stream);
    stream.push(`cmd=init pmi_version=1\ncmd=put key=k value=${'v'.repeat(1000)}\n`);
    for (let count = 0; count < 1000; count++) stream.push('cmd=get key=k\n');
    await new Promise(setImmediate);
    assert.ok(stream.writableLength < stream.writableHighWaterMark + 2000);
    let replies = 0;
    while (unread.length > 0) {
      for (; unread.length > 0; replies++) unread.shift()();
      await new Promise(setImmediate);
    }
    assert.equal(replies, 1002);
  });
});
