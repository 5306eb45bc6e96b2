// Passes signals on to a child in this process group, so that it gets each exactly once.
import { spawn } from 'node:child_process';

const relayed = [
  'SIGHUP',
  'SIGINT',
  'SIGQUIT',
  'SIGABRT',
  'SIGUSR1',
  'SIGUSR2',
  'SIGALRM',
  'SIGTERM',
] as const;

/**
 * Launchers signal the whole group, child included, and a user may signal this process alone. Node cannot see
 * which it was, but another member of the group can: each of these signals kills `cat` before it can echo.
 */
function startProbe() {
  const cat = spawn('/bin/cat', { stdio: ['pipe', 'pipe', 'ignore'], env: {} });
  cat.stdin.on('error', () => {});
  const death = new Promise<NodeJS.Signals | null>((resolve) => {
    cat.on('exit', (_, signal) => resolve(signal)).on('error', () => resolve(null));
  });
  return {
    /** The signal that it has died of, if any. */
    fatalSignal() {
      cat.stdin.write('?');
      return Promise.race([
        death,
        new Promise<null>((resolve) => cat.stdout.once('data', () => resolve(null))),
      ]);
    },
    stop() {
      cat.kill('SIGKILL');
      return death;
    },
  };
}

/**
 * Returns the function that stops relaying. The signals are then ignored: the child's end has settled this
 * rank's status, and SIGUSR1 would open Node's debugger.
 */
export function relaySignals(pass: (signal: NodeJS.Signals) => void): () => Promise<unknown> {
  let probe: ReturnType<typeof startProbe> | undefined = startProbe();
  const relay = (signal: NodeJS.Signals) => {
    const asked = probe;
    probe &&= startProbe();
    void asked?.fatalSignal().then((seen) => {
      if (seen !== signal) pass(signal);
      return asked.stop();
    });
  };
  for (const signal of relayed) process.on(signal, relay);
  return async () => {
    const last = probe;
    probe = undefined;
    await last?.stop();
  };
}
