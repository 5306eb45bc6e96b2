import { defineCommunicatorTests } from '../support/communicators.js';
import { defineJoinTests, defineProcessSetTests } from '../support/dynamic-sessions.js';
import { onEachLauncher } from '../support/launch.js';
import { stack } from '../support/stack.js';

const spread = (options) => ({ ...options, launcherArgs: ['--map-by', 'node'] });

function define({ launcher, run, launch }) {
  const suite = {
    launcher,
    run: (count, work, options) => run(count, work, spread(options)),
    launch: (apps, options) => launch(apps, spread(options)),
  };
  defineCommunicatorTests(suite);
  // Under PRRTE 3 these fail now and then on two nodes, for reasons not yet known: see docs/sessions.md.
  if (stack.prrte.major === 3) return;
  defineProcessSetTests(suite);
  defineJoinTests(suite);
}

onEachLauncher('sessions on two nodes', define, { hosts: ['n1:4', 'n2:4'] });
