// It is among the cluster's tests because those may make network namespaces.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { sortedLines } from '../support/output.js';
import { checkout, pmixCommand } from '../support/stack.js';

/** hwloc finds cards in /sys, and lists virtual ones only on request. */
const onVeth = `set -eu
mount -t sysfs sysfs /sys
ip link set lo up
ip link add ring0 type veth peer name ring1
ip address add 10.88.0.1/24 dev ring0
ip link set ring0 up
ip link set ring1 up
HWLOC_VIRTUAL_LINUX_OSDEV=1 exec "$@"`;

describe('the ring example', () => {
  it('passes its token over the card that PMIx reports', () => {
    const ring = [
      ...pmixCommand,
      'run',
      '-n',
      '3',
      process.execPath,
      join(checkout, 'build/examples/ring/ring.js'),
    ];
    assert.deepEqual(sortedLines(['unshare', '--net', '--mount', 'sh', '-c', onVeth, 'sh', ...ring]), [
      'rank 0 got "0 > 1 > 2" from 10.88.0.1 on ring0',
      'rank 1 got "0" from 10.88.0.1 on ring0',
      'rank 2 got "0 > 1" from 10.88.0.1 on ring0',
    ]);
  });
});
