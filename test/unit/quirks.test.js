import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { libpmix, shareGroupMessages } from '../../build/lib/quirks/libpmix.js';
import { openMpi4 } from '../../build/lib/quirks/open-mpi.js';
import { slurm } from '../../build/lib/quirks/slurm.js';
import { prrte, prrteRelease } from '../../build/lib/quirks/prrte.js';
import { releaseOf, showRelease } from '../../build/lib/binding/release.js';
import { checkout } from '../support/stack.js';

describe('the tables of quirks', () => {
  it('read a release from the texts that have one', () => {
    const texts = ['OpenPMIx 5.0.11 (PMIx Standard: 5.0)', '4.2.2rc2', '6.1', '7'];
    assert.deepEqual(texts.map(releaseOf).map(showRelease), ['5.0.11', '4.2.2', '6.1.0', '7.0.0']);
    assert.equal(releaseOf(undefined), undefined);
  });

  it('follow a fault that was mended on one branch after the next had begun', () => {
    const releases = ['4.2.9', '5.0.9', '5.0.10', '6.0.0', '6.1.0'].map(releaseOf);
    assert.deepEqual(
      releases.map((release) => libpmix.mendedIn(release, 'neverCompresses')),
      ['5.0.10', '5.0.10', undefined, '6.1', undefined],
    );
  });

  it('tell which releases can form a group together', () => {
    const fits = (one, other) => shareGroupMessages(releaseOf(one), releaseOf(other));
    assert.deepEqual(
      [fits('4.2.2', '4.2.8'), fits('5.0.1', '5.0.8'), fits('5.0.8', '6.0.0')],
      [false, true, false],
    );
  });

  it("take PRRTE's series from its libpmix where its process cannot be seen", () => {
    const seen = ['5.0.8', '6.0.0', '6.1.0', '7.0.0'].map((text) =>
      prrteRelease([process.pid], releaseOf(text)),
    );
    assert.deepEqual(seen.map(showRelease), ['3.0.14', '4.0.0', '4.1.0', '5.0.0']);
  });

  it('name only reproducers that exist', () => {
    const programs = readdirSync(join(checkout, 'test/upstream'));
    const named = [libpmix, prrte, slurm, openMpi4].flatMap(({ quirks }) =>
      Object.values(quirks).map(({ see }) => see),
    );
    const missing = named.filter((see) => /^[a-z-]+\.c$/.test(see) && !programs.includes(see));
    assert.deepEqual(missing, []);
  });
});
