// It is among the cluster's tests because those may make network namespaces.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { sortedLines } from '../support/output.js';
import { checkout } from '../support/stack.js';

/** The two cards of two-packages.xml, each of which is beside one core. */
const twoCards = `set -eu
ip link set lo up
ip link add net0 type veth peer name net1
for card in 0 1; do ip address add 10.8$card.0.1/24 dev net$card; ip link set net$card up; done
HWLOC_XMLFILE=$1 HWLOC_THISSYSTEM=1 exec taskset -c "$2" "$3" --input-type=module --eval "$4"`;

const printHosts = `
  import { Session } from 'pmix/session';
  const session = await Session.init({}, { singleton: true });
  await session.communicator(await session.group('mpi://SELF'), 'alone');
  console.log(...JSON.parse(await session.client.get(session.client.self, 'node.pmix.address.1.0')).hosts);
  await session.finalize();`;

describe("a communicator's sockets", () => {
  it('prefer the interface that PMIx reports as nearest', () => {
    const xml = join(checkout, 'test/programs/two-packages.xml');
    const from = (core) =>
      sortedLines(['unshare', '--net', 'sh', '-c', twoCards, 'sh', xml, core, process.execPath, printHosts]);
    assert.deepEqual(
      [...from('0'), ...from('1')],
      ['127.0.0.1 10.80.0.1 10.81.0.1', '127.0.0.1 10.81.0.1 10.80.0.1'],
    );
  });
});
