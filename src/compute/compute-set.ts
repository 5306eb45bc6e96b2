import type { CallOptions, Deadline } from '../base/deadline.js';
import { hasCode, PmixError } from '../base/errors.js';
import type { Proc } from '../base/proc.js';
import { show } from '../base/show.js';
import type { Client } from '../client/client.js';
import type { DirectiveObject } from '../codec/attributes.js';
import type { SpawnObject } from '../codec/call-directives.js';
import { withDefaults } from '../codec/directives.js';
import { JobEvents } from '../role/job-events.js';
import { apart } from '../role/spawn.js';
import { waitFor } from '../runtime/waits.js';
import { launcherSet } from '../session/catalog.js';
import type { Handle } from '../session/launcher.js';
import type { SpawnedJob } from '../tool/job.js';
import type { Tool } from '../tool/tool.js';
import { checkHandle, surveyAllocation } from './allocation.js';
import { ComputeBlock } from './block.js';
import { checkName } from './checks.js';
import { ProcessDescription } from './description.js';
import { plan } from './plan.js';
import { ResourceSet } from './resources.js';
import { HeldNodes } from './selection.js';

/** What `launch` takes last. */
export interface LaunchOptions extends CallOptions {
  /** Lets nodes take more processes than they have slots. */
  oversubscribe?: boolean | undefined;
}

/** What is to run, and where. */
export class ComputeSet {
  /** The name of the process set that its block's processes belong to. */
  readonly name: string;
  readonly description: ProcessDescription;
  readonly resources: ResourceSet;

  /** Without `resources` it runs on the whole allocation. */
  constructor(name: string, description: ProcessDescription, resources = ResourceSet.allocation) {
    this.name = checkName(name, 'The name');
    if (/^mpix?:\/\//.test(name)) throw new TypeError(`Names like ${show(name)} are MPI's own`);
    if (!(description instanceof ProcessDescription)) {
      throw new TypeError(`ComputeSet takes a ProcessDescription second; got ${show(description)}`);
    }
    if (!(resources instanceof ResourceSet)) {
      throw new TypeError(`ComputeSet takes a ResourceSet third; got ${show(resources)}`);
    }
    this.description = description;
    this.resources = resources;
    Object.freeze(this);
  }

  /** Starts it as one job. `directives` go to the spawn. What does not fit is refused before anything starts. */
  launch<Given extends string = never>(
    pmix: Tool,
    directives?: SpawnObject<Given>,
    options?: LaunchOptions,
  ): Promise<ComputeBlock<SpawnedJob>>;
  launch<Given extends string = never>(
    pmix: Client | Tool,
    directives?: SpawnObject<Given>,
    options?: LaunchOptions,
  ): Promise<ComputeBlock>;
  async launch<Given extends string = never>(
    pmix: Client | Tool,
    directives?: SpawnObject<Given>,
    options?: LaunchOptions,
  ): Promise<ComputeBlock> {
    const deadline = checkHandle(pmix, 'launch').begin('launch', [], options, this.name);
    const oversubscribe = options?.oversubscribe ?? false;
    if (typeof oversubscribe !== 'boolean') {
      throw new TypeError(`The option oversubscribe takes a boolean; got ${show(oversubscribe)}`);
    }
    const given = { ...directives };
    // Each launch has to see the nodes that the one before it took.
    const launch = () => this.#launch(pmix, given, oversubscribe, deadline);
    return waitFor(pmix.runtime.lanes.inTurn('launches', deadline, launch), deadline);
  }

  async #launch(pmix: Handle, given: DirectiveObject, oversubscribe: boolean, deadline: Deadline) {
    const { operation, signal } = deadline;
    const { name, description, resources } = this;
    const allocation = await surveyAllocation(pmix, deadline);
    if ((await launcherSet(pmix, name)).length > 0) {
      const detail = `There is already a process set ${show(name)}. Wait until its job has ended, or use another name.`;
      throw deadline.error('PMIX_ERR_EXISTS', detail);
    }
    const { nodes, hold } = pmix.runtime
      .part(HeldNodes)
      .choose(resources.selection, allocation.nodes, operation);
    const { apps, directives } = plan(
      name,
      description.applications,
      { ...allocation, nodes },
      oversubscribe,
    );
    const hosts = nodes.map(({ host }) => host);
    await pmix.runtime.part(JobEvents).listen();
    signal?.throwIfAborted();
    let job: Proc;
    try {
      job = await pmix.spawn(apps, withDefaults({ ...apart, ...directives }, given));
    } catch (cause) {
      if (!hasCode(cause, 'PMIX_ERR_JOB_FAILED_TO_MAP')) throw cause;
      const detail = `The launcher found no room for ${show(name)} on ${show(hosts)}. The option oversubscribe lifts the limit on slots.`;
      throw new PmixError('PMIX_ERR_OUT_OF_RESOURCE', { operation, detail, cause });
    }
    return new ComputeBlock(pmix, name, job, hosts, hold());
  }
}
