// Puts one question to this node and to a tool's daemons on others.
import { entryFor } from '../base/collections.js';
import { delays } from '../base/delays.js';
import { Mutex } from '../base/mutex.js';
import { after } from '../base/timers.js';
import { Probe, type Question, type Sighting } from '../probe/probe.js';
import type { RankProcess } from '../probe/ranks.js';
import { shortName, type ProcessInfo } from '../role/inspect.js';
import type { Daemon, Daemons } from './daemons.js';

/** Nothing for a daemon that has ended with its ranks, and undefined for one that has fallen silent. */
function askDaemon({ line, closed }: Daemon, question: Question): Promise<Sighting[] | undefined> {
  if (line.input.destroyed) return Promise.resolve([]);
  let silence: NodeJS.Timeout;
  return new Promise<Sighting[] | undefined>((resolve) => {
    silence = after(delays.daemonBeat.atLeast, () => resolve(undefined));
    line.onMessage = (message) =>
      message.type === 'answer' ? resolve(message.sightings) : silence.refresh();
    void closed.then(() => resolve([]));
    void line.send({ type: 'question', question });
  }).finally(() => clearTimeout(silence));
}

export const nameOfRank = ({ nspace, rank }: Pick<RankProcess, 'nspace' | 'rank'>): string =>
  `${rank} ${nspace}`;

export interface Answer {
  /** By `nameOfRank`. */
  sightings: Map<string, Sighting>;
  /** The short names of the nodes whose daemons have answered. */
  reached: Set<string | undefined>;
}

export class Probes {
  /** Why some nodes are out of reach, if they are. */
  trouble: string | undefined;
  readonly #here = new Probe();
  /** Each start of daemons, with the names of what it was for. */
  readonly #starts = new Map<Daemons, string[]>();
  readonly #turns = new Mutex();
  readonly #closing = new AbortController();

  /** Those of `names` for which no daemons have been started. */
  uncovered(names: readonly string[]): string[] {
    const covered = new Set([...this.#starts.values()].flat());
    return names.filter((name) => !covered.has(name));
  }

  add(daemons: Daemons, names: string[]): void {
    this.#starts.set(daemons, names);
    if (this.#closing.signal.aborted) this.close();
  }

  /** Runs one question, with the start of the daemons that it needs. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    return this.#turns.run(work);
  }

  /** `rows` have the pids that the launcher knows. `here` is this node's name among them. */
  async ask(question: Question, rows: readonly ProcessInfo[] = [], here?: string): Promise<Answer> {
    const known = new Map<string | undefined, RankProcess[]>();
    for (const { nspace, rank, pid, host } of rows)
      if (pid !== null && host !== null)
        entryFor(known, shortName(host), () => []).push({ nspace, rank, pid });
    const on = (host: string | undefined) => ({
      ...question,
      known: (host && known.get(shortName(host))) || [],
    });
    const reached: Answer['reached'] = new Set();
    const far = [...this.#starts.keys()].flatMap((daemons) =>
      daemons.all.map(async (daemon) => {
        const sightings = await askDaemon(daemon, on(daemon.host));
        if (sightings) reached.add(shortName(daemon.host));
        else this.#giveUp(daemons, daemon);
        return sightings ?? [];
      }),
    );
    const all = await Promise.all([this.#here.answer(on(here), this.#closing.signal), ...far]);
    return { sightings: new Map(all.flat().map((one) => [nameOfRank(one), one])), reached };
  }

  close(): void {
    this.#closing.abort();
    for (const daemons of this.#starts.keys()) daemons.close();
  }

  /** The next question starts others. */
  #giveUp(daemons: Daemons, { host }: Daemon): void {
    this.trouble = `The daemon on ${host} has stopped answering.`;
    this.#starts.delete(daemons);
    void this.inTurn(() => Promise.resolve(daemons.close()));
  }
}
