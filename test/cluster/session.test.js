import { defineCommunicatorTests } from '../support/communicators.js';
import { defineJoinTests, defineProcessSetTests } from '../support/dynamic-sessions.js';
import { onEachLauncher } from '../support/launch.js';

const spread = (options) => ({ ...options, launcherArgs: ['--map-by', 'node'] });

function define({ launcher, run, launch }) {
  const suite = {
    launcher,
    run: (count, work, options) => run(count, work, spread(options)),
    launch: (apps, options) => launch(apps, spread(options)),
  };
  defineCommunicatorTests(suite);
  defineProcessSetTests(suite);
  defineJoinTests(suite);
}

onEachLauncher('sessions on two nodes', define, { hosts: ['n1:4', 'n2:4'] });
