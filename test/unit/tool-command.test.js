// What the commands for a running job say before they attach to one.
import assert from 'node:assert/strict';
import { useSite } from '../support/tool.js';

describe('the commands for a running job', () => {
  const site = useSite();

  for (const name of ['ps', 'psets', 'tail', 'events', 'signal', 'query', 'doctor']) {
    it(`${name} has help with examples`, async () => {
      const { status, stdout } = await site().pmix(name, '--help').ended;
      assert.equal(status, 0);
      assert.match(stdout, new RegExp(`^Usage: pmix ${name} [^]*Examples:\n  pmix ${name}`));
    });
  }

  for (const [args, expected, message] of [
    [['ps'], 1, /^pmix ps: No PMIx server of this user .*\(PMIX_ERR_NOT_FOUND\)\n$/],
    [['ps', '--wide'], 2, /Unknown option '--wide'/],
    [['ps', '--pid', '1x'], 2, /--pid takes a process id/],
    [['ps', '--pid', '7', '--uri', 'x'], 2, /only one of/],
    [['ps', '--uri', 'x\x1b'], 2, /URI looks like .* got 'x\\x1B'/],
    [['ps', '--interval', '0'], 2, /--interval takes seconds/],
    [['tail', '--rank', '3-1'], 2, /--rank takes a list/],
    [['tail', '--rank', '0-999999999'], 2, /at most 1048576 ranks/],
    [['events', 'job_ended'], 2, /no event 'job_ended'/],
    [['signal'], 2, /name one signal/],
    [['signal', 'USR3'], 2, /no signal 'USR3'/],
    [['query', 'query_namespace'], 2, /Did you mean PMIX_QUERY_NAMESPACES/],
    [['query', 'namespaces', '-q', 'nspace'], 2, /takes NAME=VALUE/],
  ]) {
    it(`${JSON.stringify(args)} ends with status ${expected}`, async () => {
      const { status, stdout, stderr } = await site().pmix(...args).ended;
      assert.deepEqual([status, stdout], [expected, '']);
      assert.match(stderr, message);
    });
  }
});
