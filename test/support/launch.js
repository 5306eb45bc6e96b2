// The one way in which tests start ranks: pmix/testing, on the launchers that this environment has.
import { Harness } from 'pmix/testing';
import { stack } from './stack.js';

/** Leaves time for the error that says where the ranks hang before mocha gives up. */
const timeout = 45_000;

function available() {
  if (stack.slurm) return ['slurm'];
  if (stack.nodes.length > 0) return ['prrte'];
  return stack.prrte ? ['prrte', 'local'] : ['local'];
}

/** The names of the launchers here. */
export const launchers = available();

/** Whether a rank may spawn. The harness's PRRTE is a DVM: see test/upstream/ended-child.c. */
export const spawnsUnder = (launcher) => launcher !== 'prrte' || stack.prrte.version !== '3.0.5';

/** A harness that the caller stops. In a cluster each node has two slots, so ranks 0 and 1 are on the first. */
export function startHarness(launcher = launchers[0], options = {}) {
  const hosts = stack.nodes.map((node) => `${node}:2`);
  return Harness.start({ launcher, hosts, timeout, ...options });
}

/**
 * Defines a suite for each launcher here, or for those of `options.only`. `define` gets `launcher`, `run` and
 * `launch`, which use one harness for the suite, and `harness()`, which resolves to it. After `restart()`
 * they use a new one.
 */
export function onEachLauncher(title, define, { only = launchers, ...options } = {}) {
  for (const launcher of launchers.filter((name) => only.includes(name))) {
    describe(`${title} (${launcher})`, () => {
      let started;
      const harness = () => (started ??= startHarness(launcher, options));
      const stop = async () => {
        const stopping = started;
        started = undefined;
        await (await stopping)?.stop();
      };
      // A failure can leave the launcher in any state, which must not fail the next test too.
      afterEach(async function () {
        if (this.currentTest.state === 'failed') await stop();
      });
      after(stop);
      define({
        launcher,
        harness,
        restart: stop,
        run: async (...args) => (await harness()).run(...args),
        launch: async (...args) => (await harness()).launch(...args),
      });
    });
  }
}

/** A suite's `run` and `launch`, with the ranks dealt to two nodes in turn. */
export function onBothNodes({ launcher, run, launch }) {
  const launcherArgs =
    launcher === 'slurm' ? ['-p', 'pair', '-N', '2', '-m', 'cyclic'] : ['--map-by', 'node'];
  return {
    launcher,
    run: (count, work, options) => run(count, work, { ...options, launcherArgs }),
    launch: (apps, options) => launch(apps, { ...options, launcherArgs }),
  };
}
