// Daemons that a tool has a launcher start. Each calls back on a line of its own, and ends when that does.
import type { AddressInfo } from 'node:net';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { deferred } from '../base/deferred.js';
import { delays } from '../base/delays.js';
import { PmixError } from '../base/errors.js';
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
  /** Whether it has said that its node has no ranks left. */
  isVacated: boolean;
  onMessage?: (message: FromDaemon) => void;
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
  #isClosed = false;

  /** Starts to take calls, and returns the program that makes one. */
  async listen(task: Task, operation: string) {
    const { listenOn, hosts } = await chooseHosts(() => Promise.resolve([]), operation);
    const { port } = (await this.#switchboard.listen({ port: 0, host: listenOn })) as AddressInfo;
    if (this.#isClosed) {
      this.close();
      throw new PmixError('PMIX_ERR_INIT', { operation, detail: 'The tool has been detached.' });
    }
    const orders: Orders = { ...task, key: this.#key, port, node: hostname(), hosts };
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
      if (this.#isClosed || (await haveEnded())) break;
    }
    if (this.all.length >= count) return undefined;
    return (
      `${count - this.all.length} of ${count} daemons did not call back. Their nodes need ${process.execPath} ` +
      'and this package under the same paths, and must be able to connect to any port of this node.'
    );
  }

  stopListening(): void {
    this.#switchboard.close();
  }

  close(): void {
    this.#isClosed = true;
    this.stopListening();
    for (const line of this.#lines) line.input.destroy();
  }

  #take(line: Daemon['line']): void {
    this.#lines.add(line);
    const closed = new Promise((resolve) => line.input.on('close', resolve));
    let daemon: Daemon | undefined;
    line.onMessage = (message) => {
      if (message.type === 'hello') {
        this.all.push((daemon = { host: message.host, rank: message.rank, line, closed, isVacated: false }));
        this.#onCall();
      } else if (message.type === 'vacated') daemon!.isVacated = true;
      else daemon?.onMessage?.(message);
    };
    if (this.#isClosed) line.input.destroy();
  }
}
