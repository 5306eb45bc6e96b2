// From a resource set to nodes. A set keeps its nodes for as long as a block runs on it or on a part of it.
import { PmixError } from '../base/errors.js';
import { show } from '../base/show.js';
import type { StatusName } from '../base/statuses.js';
import type { Node } from './allocation.js';

export type Selection = { name: string; parent?: Selection; dedicated?: boolean } & (
  | { kind: 'all' }
  | { kind: 'named'; hosts: readonly string[] }
  | { kind: 'any'; count: number }
  | { kind: 'slice'; start: number; end: number; total: number }
);

export interface Choice {
  nodes: Node[];
  /** Keeps the choice until the returned function is called. */
  hold: () => () => void;
}

type Held = Map<Selection, { hosts: string[]; blocks: number }>;

const lineOf = (selection: Selection): Selection[] => [
  ...(selection.parent ? lineOf(selection.parent) : []),
  selection,
];

const list = (nodes: readonly Node[]) => show(nodes.map(({ host }) => host));

class Chooser {
  /** By host, the name of the dedicated set that has it. */
  readonly #taken = new Map<string, string>();

  constructor(
    private readonly held: Held,
    line: readonly Selection[],
    private readonly operation: string,
  ) {
    for (const [other, { hosts }] of held) {
      if (other.dedicated && !line.includes(other))
        for (const host of hosts) this.#taken.set(host, other.name);
    }
  }

  /** `among` may hold spare nodes, which only a name can choose. */
  step(selection: Selection, among: Node[]): Node[] {
    const kept = this.held.get(selection)?.hosts;
    if (selection.kind === 'all') return among;
    if (kept) return kept.map((host) => this.#named(selection, host, among));
    const usual = among.filter(({ spare }) => !spare);
    if (selection.kind === 'slice') {
      if (selection.total <= usual.length) return usual.slice(selection.start, selection.end);
      throw this.#tooFew(selection, `is one of parts that take ${selection.total} nodes together`, usual);
    }
    if (selection.kind === 'named') {
      const named = selection.hosts.map((host) => this.#named(selection, host, among));
      const nodes = [...new Map(named.map((node) => [node.host, node])).values()];
      const busy = nodes.filter((node) => !this.#isFree(selection, node));
      if (busy.length === 0) return nodes;
      throw this.#refuse('PMIX_ERR_RESOURCE_BUSY', selection, `needs ${list(busy)}, which others are using`);
    }
    if (usual.length < selection.count)
      throw this.#tooFew(selection, `takes ${selection.count} nodes`, usual);
    const free = usual.filter((node) => this.#isFree(selection, node)).sort((a, b) => a.running - b.running);
    if (free.length >= selection.count) return free.slice(0, selection.count);
    const detail = `takes ${selection.count} nodes, and others are using all but ${list(free)}`;
    throw this.#refuse('PMIX_ERR_RESOURCE_BUSY', selection, detail);
  }

  usable(selection: Selection, nodes: Node[]): Node[] {
    const usable = nodes.filter(({ host, spare }) => !spare && !this.#taken.has(host));
    if (usable.length === nodes.length || (selection.kind === 'all' && usable.length > 0)) return usable;
    const owner = nodes.map(({ host }) => this.#taken.get(host)).find(Boolean);
    throw this.#refuse(
      'PMIX_ERR_RESOURCE_BUSY',
      selection,
      `needs nodes that are dedicated to ${show(owner)}`,
    );
  }

  #isFree({ dedicated }: Selection, { host, running }: Node): boolean {
    return !this.#taken.has(host) && !(dedicated && running > 0);
  }

  #named(selection: Selection, name: string, among: Node[]): Node {
    const node = among.find(({ names }) => names.includes(name));
    if (node) return { ...node, spare: false };
    const detail = `names the host ${show(name)}, and ${show(selection.parent?.name)} has only ${list(among)}`;
    throw this.#refuse('PMIX_ERR_NOT_FOUND', selection, detail);
  }

  #tooFew(selection: Selection, what: string, among: Node[]): PmixError {
    const detail = `${what}, and ${show(selection.parent?.name)} has ${among.length}: ${list(among)}`;
    return this.#refuse('PMIX_ERR_OUT_OF_RESOURCE', selection, detail);
  }

  #refuse(code: StatusName, { name }: Selection, detail: string): PmixError {
    return new PmixError(code, {
      operation: this.operation,
      detail: `The resource set ${show(name)} ${detail}.`,
    });
  }
}

export class HeldNodes {
  readonly #held: Held = new Map();

  choose(selection: Selection, allocation: Node[], operation: string): Choice {
    const held = this.#held;
    const line = lineOf(selection);
    const chooser = new Chooser(held, line, operation);
    let nodes = allocation;
    const steps = line.map(
      (step) => [step, (nodes = chooser.step(step, nodes)).map(({ host }) => host)] as const,
    );
    const hold = () => {
      for (const [step, hosts] of steps) held.set(step, { hosts, blocks: (held.get(step)?.blocks ?? 0) + 1 });
      return () => {
        for (const [step] of steps) if (--held.get(step)!.blocks === 0) held.delete(step);
      };
    };
    return { nodes: chooser.usable(selection, nodes), hold };
  }
}
