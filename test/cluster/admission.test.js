// A server on the head node, and a tool on another.
import assert from 'node:assert/strict';
import { callAs, seenBy, startNotingServer } from '../support/callers.js';
import { Puppet } from '../support/server.js';
import { stack } from '../support/stack.js';

describe('a tool on another node', () => {
  afterEach(() => Puppet.killAll());

  async function attachTo(directives) {
    const { puppet, uri } = await startNotingServer(directives);
    assert.doesNotMatch(uri, /127\.0\.0\.1/);
    const through = ['nsenter', `--net=/run/netns/${stack.nodes[0]}`];
    return [await callAs({ uid: 0, uri, through }), await seenBy(puppet)];
  }

  it('is refused, though the server listens where it can be reached', async () => {
    assert.deepEqual(await attachTo({ PMIX_TCP_IF_INCLUDE: 'switch' }), ['refused', []]);
  });

  it('is admitted when the host asks, with no user id', async () => {
    assert.deepEqual(await attachTo({ PMIX_SERVER_REMOTE_CONNECTIONS: true }), [
      'admitted',
      ['tool', 'publish'],
    ]);
  });
});
