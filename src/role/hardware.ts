// Processors, devices and fabrics.
import { checkCpuList, checkText } from '../base/checks.js';
import type { CallOptions, Deadline } from '../base/deadline.js';
import { PmixError, unlessFinalized } from '../base/errors.js';
import { bindEnvelopes } from '../base/generated/constants.js';
import { statusTable } from '../base/generated/statuses.js';
import { show } from '../base/show.js';
import type { WireFabric, WireInfo } from '../binding/addon.js';
import type { Info } from '../codec/attributes.js';
import { decodeInfo, decodeItems, decodeStruct } from '../codec/decode.js';
import { directive } from '../codec/directives.js';
import { Encoder } from '../codec/encode.js';
import type { Cpuset, DeviceDistance } from '../codec/structs.js';
import { typeCodes } from '../codec/types.js';
import { libraryHas } from '../quirks/index.js';
import type { Calls } from '../runtime/calls.js';
import type { Runtime } from '../runtime/runtime.js';
import { waitFor } from '../runtime/waits.js';

/** Whose binding `getCpuset` reports: the whole process's or the calling thread's. */
export type BindEnvelope = keyof typeof bindEnvelopes;

export async function getCpuset(calls: Calls, envelope: unknown, deadline: Deadline): Promise<Cpuset> {
  if (typeof envelope !== 'string' || !Object.hasOwn(bindEnvelopes, envelope)) {
    throw new TypeError(`getCpuset takes ${Object.keys(bindEnvelopes).join(' or ')}; got ${show(envelope)}`);
  }
  await calls.run('loadTopology', [false], deadline);
  const cpuset = await calls.run('getCpuset', [bindEnvelopes[envelope as BindEnvelope]], deadline);
  return decodeStruct('cpuset', cpuset);
}

/** Launchers write these strings with and without the name of their source. */
const withoutSource = (text: unknown, what: string) => checkText(text, what).replace(/^hwloc:/i, '');

export const encodeCpusetString = (text: unknown): string =>
  `hwloc:${checkCpuList(withoutSource(text, 'parseCpusetString'), 'parseCpusetString')}`;

/** libpmix reads past the end of a part that is too short. */
export function encodeLocality(text: unknown, what: string): string {
  const parts = withoutSource(text, what).split(':');
  for (const part of parts) {
    if (!/^(NM|SK|L[123]|CR|HT)\d/.test(part)) {
      throw new TypeError(`${what} takes a PMIX_LOCALITY_STRING such as 'SK0:CR2:HT4-5'; got ${show(text)}`);
    }
    checkCpuList(part.slice(2), what);
  }
  return `hwloc:${parts.join(':')}`;
}

export async function computeDistances(
  calls: Calls,
  topology: unknown,
  cpuset: unknown,
  info: WireInfo[],
  deadline: Deadline,
): Promise<DeviceDistance[]> {
  const encoder = new Encoder();
  const tree = topology == null ? null : encoder.bare('topology', topology, 'The topology');
  const given = cpuset ?? (await getCpuset(calls, 'PMIX_CPUBIND_PROCESS', deadline));
  const [source, cpus] = encoder.bare('cpuset', given, 'The cpuset');
  // libpmix reads both without looking at their types.
  const [type, id] = [directive(info, 'PMIX_DEVICE_TYPE'), directive(info, 'PMIX_DEVICE_ID')];
  if (id !== undefined && typeof id !== 'string') {
    throw new TypeError(`PMIX_DEVICE_ID takes a device's name or uuid here; got ${show(id)}`);
  }
  // With any directive, libpmix looks only for the types that are named.
  const everyType = type === undefined && info.length > 0 ? encoder.directives({ PMIX_DEVICE_TYPE: 63 }) : [];
  const from = (list: string) =>
    waitFor(calls.start('computeDistances', [tree, [source, list], [...info, ...everyType]]), deadline);
  const { status, payload } = await from(cpus);
  // When it finds no distances libpmix asks the server, and a failure of that hides the reason. One processor alone
  // tells whether devices are missing or the cpuset is too wide.
  const isHidden =
    status === statusTable.PMIX_ERR_UNREACH ||
    (status === statusTable.PMIX_ERROR && libraryHas('cannotAskForDistances'));
  if (
    isHidden
      ? (await from(/^\d*/.exec(cpus)![0])).status === 0
      : status === statusTable.PMIX_ERR_NOT_AVAILABLE
  ) {
    const detail =
      'Distances exist only from processors within one package. Bind the process, or give a cpuset.';
    throw deadline.error('PMIX_ERR_NOT_AVAILABLE', detail);
  }
  if (isHidden || status === statusTable.PMIX_ERR_NOT_FOUND) return [];
  if (status !== 0) throw deadline.error(status);
  const distances = decodeItems(typeCodes.deviceDistance, payload) as DeviceDistance[];
  return distances.sort((a, b) => a.minDistance - b.minDistance || a.maxDistance - b.maxDistance);
}

interface Caller {
  readonly runtime: Runtime;
  begin(operation: string, info: [], options?: CallOptions): Deadline;
}

function descriptionOf([, info]: WireFabric, operation: string): Info {
  if (info?.length || !libraryHas('garblesFabricRequests')) return decodeInfo(info);
  throw new PmixError('PMIX_ERR_NOT_SUPPORTED', { operation, detail: 'The host described no fabric.' });
}

/** A network between nodes, as the host describes it. */
export class Fabric implements AsyncDisposable {
  /** The number by which the host knows it. */
  readonly index: number;
  readonly #caller: Caller;
  #info: Info;
  #registered = true;

  /** @internal */
  constructor(described: WireFabric, caller: Caller) {
    this.#info = descriptionOf(described, 'fabricRegister');
    this.index = this.#info.PMIX_FABRIC_INDEX ?? described[0];
    this.#caller = caller;
  }

  /** The latest description. */
  get info(): Info {
    return this.#info;
  }

  /** Asks the host for a new description. */
  async update(options?: CallOptions): Promise<Info> {
    const deadline = this.#caller.begin('fabricUpdate', [], options);
    if (!this.#registered) throw deadline.error('PMIX_ERR_NOT_FOUND', 'This fabric has been deregistered.');
    const described = await this.#caller.runtime.calls.run('fabricUpdate', [this.index], deadline);
    return (this.#info = descriptionOf(described, deadline.operation));
  }

  /** Ends the registration. Calling it again does nothing. */
  async deregister(options?: CallOptions): Promise<void> {
    if (!this.#registered) return;
    const deadline = this.#caller.begin('fabricDeregister', [], options);
    this.#registered = false;
    await this.#caller.runtime.calls.run('fabricDeregister', [this.index], deadline);
  }

  /** The same as `deregister`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.deregister().catch(unlessFinalized);
  }
}
