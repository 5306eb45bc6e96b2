// Puts one question to this node and to a tool's daemons on others.
import { hostname } from 'node:os';
import { onAbort } from '../base/abort.js';
import { entryFor } from '../base/collections.js';
import { delays } from '../base/delays.js';
import { Mutex } from '../base/mutex.js';
import { after } from '../base/timers.js';
import { Probe, type Question, type Sighting } from '../probe/probe.js';
import type { RankProcess } from '../probe/ranks.js';
import { shortName, type ProcessInfo } from '../role/inspect.js';
import { Daemons, type Daemon } from './daemons.js';

/** Returns once the daemon has answered, ended or fallen silent. */
function askDaemon(
  daemon: Daemon,
  question: Question,
  signal?: AbortSignal,
): Promise<Sighting[] | undefined> {
  const { line } = daemon;
  if (line.input.destroyed) return Promise.resolve(undefined);
  return new Promise((resolve) => {
    const end = (sightings?: Sighting[]) => {
      clearTimeout(silence);
      forget();
      line.input.off('close', fail);
      resolve(sightings);
    };
    const fail = () => end();
    const silence = after(delays.daemonBeat.atLeast, fail);
    const forget = onAbort(signal, () => void line.send({ type: 'cancel' }));
    daemon.onMessage = (message) => (message.type === 'answer' ? end(message.sightings) : silence.refresh());
    line.input.on('close', fail);
    void line.send({ type: 'question', question });
  });
}

export const nameOfRank = ({ nspace, rank }: Pick<RankProcess, 'nspace' | 'rank'>): string =>
  `${rank} ${nspace}`;

/** A job's part on one node; without `host`, all of a Slurm job. */
export interface Place {
  nspace: string;
  host?: string | null;
}

const nameOfPlace = ({ nspace, host }: Place) => `${shortName(host ?? '')} ${nspace}`;

export interface Answer {
  /** By `nameOfRank`. */
  sightings: Map<string, Sighting>;
  /** The short names of the nodes whose daemons have answered, or found no ranks left. */
  reached: Set<string | undefined>;
}

/** A daemon that fails every time must not be started for ever. */
const mostRestarts = 8;

export class Probes {
  /** Why some nodes are out of reach, if they are. */
  trouble: string | undefined;
  readonly #here = new Probe();
  /** The latest on each node, by its short name. */
  readonly #daemons = new Map<string | undefined, Daemon>();
  /** The places that get no further daemon: a launcher can go on listing ranks that have ended. */
  readonly #served = new Set<string>();
  #starting: Daemons | undefined;
  #restarts = 0;
  #isClosed = false;
  readonly #turns = new Mutex();

  /** Runs one question, with the start of the daemons that it needs. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    return this.#turns.run(work);
  }

  needsDaemon(place: Place): boolean {
    const hasOne = place.host && this.#daemons.get(shortName(place.host))?.line.input.destroyed === false;
    return !hasOne && !this.#served.has(nameOfPlace(place));
  }

  /** `launch` starts the daemons, and resolves to what went wrong, if anything. */
  async start(
    places: readonly Place[],
    launch: (daemons: Daemons) => Promise<string | undefined>,
  ): Promise<void> {
    if (this.#isClosed) return;
    const daemons = (this.#starting = new Daemons());
    for (const { host } of places) if (host) this.#daemons.delete(shortName(host));
    try {
      this.trouble = await launch(daemons);
    } catch (error) {
      daemons.close();
      throw error;
    }
    daemons.stopListening();
    for (const place of places) this.#served.add(nameOfPlace(place));
    for (const daemon of daemons.all) {
      this.#daemons.get(shortName(daemon.host))?.line.input.destroy();
      this.#daemons.set(shortName(daemon.host), daemon);
    }
  }

  /** `rows` have the pids that the launcher knows. `here` is this node's name among them. */
  async ask(
    question: Question,
    signal: AbortSignal | undefined,
    rows: readonly ProcessInfo[] = [],
    here?: string,
  ): Promise<Answer> {
    signal?.throwIfAborted();
    const known = new Map<string | undefined, RankProcess[]>();
    for (const { nspace, rank, pid, host } of rows)
      if (pid !== null && host !== null)
        entryFor(known, shortName(host), () => []).push({ nspace, rank, pid });
    const on = (host: string | undefined) => ({
      ...question,
      known: (host && known.get(shortName(host))) || [],
    });
    const reached: Answer['reached'] = new Set();
    const far = Array.from(this.#daemons, async ([host, daemon]) => {
      const sightings = await askDaemon(daemon, on(host), signal);
      if (sightings ?? daemon.isVacated) reached.add(host);
      else this.#giveUp(daemon);
      for (const { nspace } of sightings ?? []) this.#served.add(nameOfPlace({ nspace, host: daemon.host }));
      return sightings ?? [];
    });
    const hasDaemonHere = this.#daemons.get(shortName(hostname()))?.line.input.destroyed === false;
    const near = hasDaemonHere ? [] : this.#here.answer(on(here), () => !this.#isClosed && !signal?.aborted);
    const all = await Promise.all([near, ...far]);
    return { sightings: new Map(all.flat().map((one) => [nameOfRank(one), one])), reached };
  }

  close(): void {
    this.#isClosed = true;
    this.#starting?.close();
    for (const { line } of this.#daemons.values()) line.input.destroy();
  }

  /** The next question starts another. */
  #giveUp({ host, line }: Daemon): void {
    this.trouble = `The daemon on ${host} has stopped answering.`;
    line.input.destroy();
    this.#daemons.delete(shortName(host));
    if (this.#restarts++ < mostRestarts) this.#served.clear();
  }
}
