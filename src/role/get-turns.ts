// libpmix lets a get join a request that is under way for the same process or job, whatever either asks for.
import { entryFor } from '../base/collections.js';
import { nameOf, type WireProc } from '../base/proc.js';

interface Turn {
  kind: unknown;
  gets: number;
  waiting: Array<() => void>;
}

/** Under each name, gets of one kind share a turn. */
class Turns {
  readonly #turns = new Map<string, Turn>();

  /** The turn of another kind that a get would have to wait for. */
  obstacle(name: string, kind: unknown): Turn | undefined {
    const turn = this.#turns.get(name);
    return turn?.kind === kind ? undefined : turn;
  }

  wait<T>(names: readonly string[], kind: unknown, start: () => Promise<T>): Promise<T> {
    for (const name of names) {
      const other = this.obstacle(name, kind);
      if (other)
        return new Promise<void>((resume) => other.waiting.push(resume)).then(() =>
          this.wait(names, kind, start),
        );
    }
    return this.join(names, kind, start());
  }

  join<T>(names: readonly string[], kind: unknown, started: Promise<T>): Promise<T> {
    for (const name of names) entryFor(this.#turns, name, () => ({ kind, gets: 0, waiting: [] })).gets++;
    const leave = () => {
      for (const name of names) {
        const turn = this.#turns.get(name)!;
        if (--turn.gets > 0) continue;
        this.#turns.delete(name);
        for (const resume of turn.waiting) resume();
      }
    };
    started.then(leave, leave);
    return started;
  }
}

export class GetTurns {
  readonly #byJob = new Turns();
  readonly #byProcess = new Turns();

  /** Whether a get for this job's wildcard would have to wait. */
  holdsUpWildcard(job: string): boolean {
    return this.#byJob.obstacle(job, true) !== undefined;
  }

  /** An answer serves only wildcards or only ranks, and the other kind would wait for ever (wildcard-get.c). */
  ofWildcards<T>(procs: readonly WireProc[], start: () => Promise<T>): Promise<T> {
    return this.#byJob.wait(jobsIn(procs), true, start);
  }

  /** A get that is after later values needs a request of its own, since an earlier one brings the earlier values. */
  ofRanks<T>(procs: readonly WireProc[], seeksLater: boolean, start: () => Promise<T>): Promise<T> {
    const names = procs.map(nameOf);
    const ask = () => this.#byJob.wait(jobsIn(procs), false, start);
    return seeksLater
      ? this.#byProcess.wait(names, Symbol(), ask)
      : this.#byProcess.join(names, undefined, ask());
  }
}

const jobsIn = (procs: readonly WireProc[]) => [...new Set(procs.map(([job]) => job))];
