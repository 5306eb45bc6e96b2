import { checkFields, checkList, checkText } from '../base/checks.js';
import type { CallOptions } from '../base/deadline.js';
import { show } from '../base/show.js';
import type { Client } from '../client/client.js';
import { waitFor } from '../runtime/waits.js';
import type { Tool } from '../tool/tool.js';
import { checkHandle, surveyAllocation } from './allocation.js';
import { checkCount, checkName } from './checks.js';
import { HeldNodes, type Selection } from './selection.js';

/** These hosts, or any this many nodes. Nothing else may run on `dedicated` ones; the default is shared. */
export type Resources = ({ hosts: readonly string[] } | { nodes: number }) & {
  dedicated?: boolean | undefined;
};

function checkHosts(hosts: unknown): string[] {
  const names = Array.from(checkList(hosts, 'hosts', 'host names'), (host) => checkText(host, 'A host'));
  if (names.length === 0) throw new TypeError('hosts takes at least one host name');
  return names;
}

/** Nodes to run on. It only describes them: they are chosen when a block is launched. */
export class ResourceSet {
  /** All nodes that the launcher has. */
  static readonly allocation = new ResourceSet({ name: 'allocation', kind: 'all' });
  /** For messages. */
  readonly name: string;
  /** @internal */
  readonly selection: Selection;

  private constructor(selection: Selection) {
    this.name = selection.name;
    this.selection = selection;
    Object.freeze(this);
  }

  /** A named part of this set. Parts that are not dedicated may overlap. */
  part(name: string, resources: Resources): ResourceSet {
    checkFields(resources, ['hosts', 'nodes', 'dedicated'], 'part');
    const { hosts, nodes, dedicated = false } = resources as Partial<Record<string, unknown>>;
    if (typeof dedicated !== 'boolean')
      throw new TypeError(`dedicated takes a boolean; got ${show(dedicated)}`);
    if ((hosts === undefined) === (nodes === undefined))
      throw new TypeError('part takes either hosts or nodes');
    const common = { name: checkName(name, 'The name'), parent: this.selection, dedicated };
    return new ResourceSet(
      hosts === undefined
        ? { ...common, kind: 'any', count: checkCount(nodes, 'nodes') }
        : { ...common, kind: 'named', hosts: checkHosts(hosts) },
    );
  }

  /** Parts that do not overlap, each with the given number of nodes: `divide({ ocean: 3, ice: 1 })`. */
  divide<Name extends string>(nodes: Readonly<Record<Name, number>>): Record<Name, ResourceSet> {
    if (typeof nodes !== 'object' || nodes === null || Array.isArray(nodes)) {
      throw new TypeError(`divide takes an object of numbers by name; got ${show(nodes)}`);
    }
    const sizes = Object.entries(nodes).map(
      ([name, count]) => [checkName(name, 'The name'), checkCount(count, `The part ${show(name)}`)] as const,
    );
    const total = sizes.reduce((sum, [, count]) => sum + count, 0);
    let end = 0;
    const parts = sizes.map(([name, count]) => {
      end += count;
      return [
        name,
        new ResourceSet({ name, parent: this.selection, kind: 'slice', start: end - count, end, total }),
      ];
    });
    return Object.fromEntries(parts) as Record<Name, ResourceSet>;
  }

  /** The hosts that a block would get now. Rejects, as the launch would, if the allocation cannot provide them. */
  async hosts(pmix: Client | Tool, options?: CallOptions): Promise<string[]> {
    const deadline = checkHandle(pmix, 'hosts').begin('hosts', [], options, this.name);
    const { nodes } = await waitFor(surveyAllocation(pmix, deadline), deadline);
    return pmix.runtime
      .part(HeldNodes)
      .choose(this.selection, nodes, 'hosts')
      .nodes.map(({ host }) => host);
  }
}
