// Which processors each rank of `pmix run` is bound to.
import { allowedProcessors, numbersIn, partOf, type Level } from '../base/processors.js';
import { show } from '../base/show.js';
import { BadValue, countOf } from './run-values.js';
import { UsageError } from './usage.js';

export interface BindingWishes {
  bindTo?: Level | 'none';
  /** The parts of the node that the ranks go round. */
  mapBy?: Level;
  /** How many ranks go to each of these before the next. */
  ranksPerPart?: number;
  /** How many cores, or other parts, a rank is bound to. */
  width?: number;
  /** The only cores to use, such as `0,4-7`. */
  subset?: string;
  /** Whether `width` and `subset` count hardware threads. */
  countsThreads?: boolean;
  isReported?: boolean;
}

const levels = ['hwthread', 'core', 'l1cache', 'l2cache', 'l3cache', 'numa', 'package'] as const;
const otherNames = new Map(Object.entries({ socket: 'package', thread: 'hwthread' }));
const levelNamed = (name: string) => levels.find((level) => level === (otherNames.get(name) ?? name));

/** Such as `core`, Open MPI's `core:overload-allowed` or Hydra's `core:2`. */
export function noteBindTo(wishes: BindingWishes, text: string): void {
  const [name, ...qualifiers] = text.toLowerCase().split(/[:,]/);
  const level = name === 'none' ? name : levelNamed(name!);
  if (!level) throw new BadValue(`none, ${levels.join(', ')} or socket`, text);
  wishes.bindTo = level;
  for (const qualifier of qualifiers) {
    if (/^\d+$/.test(qualifier)) wishes.width = countOf(qualifier);
    else if (qualifier === 'report') wishes.isReported = true;
    else if (!/^(overload(-allowed)?|if-supported)$/.test(qualifier))
      throw new BadValue('a count, overload-allowed or if-supported after the colon', text);
  }
}

/** Such as `socket`, `slot:PE=4`, `ppr:2:numa` or `:OVERSUBSCRIBE`. */
export function noteMapBy(wishes: BindingWishes, text: string): void {
  const [, count, rest] = /^(?:ppr:(\d+):)?(.*)/s.exec(text.toLowerCase())!;
  const [name, ...qualifiers] = rest!.split(/[:,]/);
  const level = /^(slot|node|)$/.test(name!) ? 'node' : levelNamed(name!);
  if (!level) throw new BadValue(`slot, node, ${levels.join(', ')}, socket or ppr:COUNT:PART`, text);
  wishes.mapBy = level;
  if (count) wishes.ranksPerPart = countOf(count);
  for (const qualifier of qualifiers) {
    if (qualifier.startsWith('pe=')) wishes.width = countOf(qualifier.slice(3));
    else if (qualifier.startsWith('pe-list='))
      throw new BadValue('no PE-LIST, for which there is --cpu-set', text);
    else if (qualifier === 'hwtcpus') wishes.countsThreads = true;
    else if (!/^(oversubscribe|span|corecpus)$/.test(qualifier))
      throw new BadValue('PE=COUNT, HWTCPUS, SPAN or OVERSUBSCRIBE after the colon', text);
  }
}

export class Binding {
  readonly #unit: Level;
  /** Those of a package, and in it those of a core, follow each other. */
  #processors: number[];

  /** The last two are the machine's. */
  constructor(
    private readonly wishes: BindingWishes,
    allowed = allowedProcessors(),
    private readonly nameOfPart = partOf,
  ) {
    const { countsThreads, subset } = wishes;
    this.#unit = countsThreads ? 'hwthread' : 'core';
    this.#processors = this.#parts('package', allowed).flatMap((part) => this.#parts('core', part).flat());
    if (subset === undefined) return;
    const units = this.#parts(this.#unit);
    const isList = /^\d{1,5}(-\d{1,5})?(,\d{1,5}(-\d{1,5})?)*$/.test(subset);
    const chosen = isList ? [...new Set(numbersIn(subset))] : [];
    if (chosen.length === 0 || chosen.some((index) => index >= units.length)) {
      const expected = `a list such as 0,4-7 of the ${this.#unit}s 0 to ${units.length - 1}`;
      throw new UsageError(`the processors to use are ${expected}; got ${show(subset)}`);
    }
    this.#processors = chosen.flatMap((index) => units[index]!);
  }

  /** The count that `ppr` gives. */
  get slots(): number | undefined {
    const { ranksPerPart, mapBy } = this.wishes;
    return ranksPerPart && ranksPerPart * this.#parts(mapBy!).length;
  }

  /** For each rank. More ranks than parts share them in turn. */
  processorsOf(size: number): number[][] | undefined {
    const { mapBy = 'node', ranksPerPart = 1, width = 1, subset } = this.wishes;
    const { bindTo = this.wishes.width ? this.#unit : mapBy === 'node' ? 'none' : mapBy } = this.wishes;
    if (bindTo === 'none')
      return subset === undefined ? undefined : Array<number[]>(size).fill(this.#processors);
    const targets = this.#parts(bindTo);
    // A rank that is several cores wide cannot lie within one.
    const domains = this.#parts(width > 1 && ['core', 'hwthread', bindTo].includes(mapBy) ? 'node' : mapBy);
    const choices = domains.map((domain) =>
      targets.filter((part) => part.some((one) => domain.includes(one))),
    );
    const taken = domains.map(() => 0);
    return Array.from({ length: size }, (_, rank) => {
      const index = Math.floor(rank / ranksPerPart) % domains.length;
      const parts = choices[index]!;
      if (width > parts.length)
        throw new UsageError(`a rank cannot have ${width} ${bindTo}s: a ${mapBy} here has ${parts.length}.`);
      return Array.from({ length: width }, () => parts[taken[index]!++ % parts.length]!).flat();
    });
  }

  #parts(level: Level, processors = this.#processors): number[][] {
    const parts = new Map<string, number[]>();
    for (const processor of processors) {
      const name = this.nameOfPart(processor, level);
      parts.set(name, [...(parts.get(name) ?? []), processor]);
    }
    return [...parts.values()];
  }
}
