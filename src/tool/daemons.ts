// Daemons that a tool has a launcher start. Each calls back on a line of its own, and ends when that does.
import type { AddressInfo } from 'node:net';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { deferred } from '../base/deferred.js';
import { delays } from '../base/delays.js';
import { chooseHosts } from '../base/interfaces.js';
import { atMost } from '../base/timers.js';
import type { FromDaemon, Orders, Task, ToDaemon } from '../probe/orders.js';
import { daemonVariable } from '../probe/ranks.js';
import { asVariable, newKey, type Line } from '../remote/line.js';
import { Switchboard } from '../remote/switchboard.js';
import { daemonShell } from '../role/inspect.js';

/**
 * Whatever becomes of a daemon, its launcher sees no output and a status of 0: prterun would take both for the
 * job's. PRRTE 3 can miss a process that ends at once (missed-exit.c).
 */
const shield = `exec >/dev/null 2>&1
trap : HUP INT QUIT TERM USR1 USR2 ALRM PIPE ABRT
"$@" || sleep 1
exit 0`;

export interface Daemon {
  host: string;
  rank: number;
  line: Line<FromDaemon, ToDaemon>;
  closed: Promise<unknown>;
}

export class Daemons {
  /** Those that have called so far. */
  readonly all: Daemon[] = [];
  readonly #key = newKey();
  readonly #lines = new Set<Daemon['line']>();
  readonly #switchboard = new Switchboard<FromDaemon, ToDaemon>((key) =>
    key === this.#key ? (line) => this.#take(line) : undefined,
  );
  #onCall = () => {};
  #port = 0;

  /** Starts to take calls, and returns the program that makes one. */
  async listen(task: Task, operation: string) {
    const { listenOn, hosts } = await chooseHosts(() => Promise.resolve([]), operation);
    this.#port = ((await this.#switchboard.listen({ port: 0, host: listenOn })) as AddressInfo).port;
    const orders: Orders = { ...task, key: this.#key, port: this.#port, node: hostname(), hosts };
    const program = join(import.meta.dirname, '../probe/daemon.cjs');
    return {
      command: daemonShell,
      args: ['-c', shield, 'pmix-daemon', process.execPath, program],
      env: { [daemonVariable]: asVariable(orders), NODE_OPTIONS: '' },
      // A folder that a node lacks would fail the launch.
      cwd: '/',
    };
  }

  /** Waits for `count` calls, unless `haveEnded` says that no more will come. Resolves to what went wrong, if anything. */
  async gather(count: number, haveEnded: () => boolean | Promise<boolean>): Promise<string | undefined> {
    const { promise: complete, resolve } = deferred<true>();
    this.#onCall = () => void (this.all.length >= count && resolve(true));
    this.#onCall();
    for (let waited = 0; waited < delays.daemon.call; waited += delays.daemon.check) {
      if (await atMost(delays.daemon.check, complete)) return undefined;
      if (await haveEnded()) break;
    }
    if (this.all.length >= count) return undefined;
    return (
      `${count - this.all.length} of ${count} daemons did not call back. Their nodes need ${process.execPath} ` +
      'and this package under the same paths, and must be able to connect to any port of this node.'
    );
  }

  close(): void {
    this.#switchboard.close();
    for (const line of this.#lines) line.input.destroy();
  }

  #take(line: Daemon['line']): void {
    this.#lines.add(line);
    const closed = new Promise((resolve) => line.input.on('close', resolve));
    line.onMessage = (hello) => {
      if (hello.type !== 'hello') return;
      this.all.push({ host: hello.host, rank: hello.rank, line, closed });
      this.#onCall();
    };
  }
}
