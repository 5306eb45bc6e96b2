import { checkout } from '../support/stack.js';
import { succeed } from './commands.js';

describe('the public API', function () {
  this.timeout(180_000);

  it('is the one in its report', () => {
    succeed([process.execPath, 'scripts/api-report.js'], { cwd: checkout });
  });

  it('is documented, and builds into a reference', () => {
    succeed(['npm', 'run', 'docs'], { cwd: checkout });
  });
});
