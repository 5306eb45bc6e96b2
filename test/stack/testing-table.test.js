import { checkColumn } from '../support/abilities.js';
import { onEachLauncher } from '../support/launch.js';
import { stack } from '../support/stack.js';

onEachLauncher('the table of what works where', ({ launcher, launch }) => {
  const column = launcher === 'local' ? `local, ${stack.pmix}` : `PRRTE ${stack.prrte.major}, ${stack.pmix}`;
  it(`is right in the column "${column}"`, () => checkColumn(column, launch, 'probed'));
});
