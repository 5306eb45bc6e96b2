// Processors, devices and fabrics.
import type { CallOptions } from '../base/deadline.js';
import { PmixError, unlessFinalized } from '../base/errors.js';
import { bindEnvelopes } from '../base/generated/constants.js';
import { statusTable } from '../base/generated/statuses.js';
import { show } from '../base/show.js';
import { checkCpuList, checkText } from '../base/text.js';
import type { WireInfo } from '../binding/addon.js';
import type { Info } from '../codec/attributes.js';
import { decodeInfo, decodeItems, decodePayload } from '../codec/decode.js';
import { directive } from '../codec/directives.js';
import { Encoder } from '../codec/encode.js';
import type { Cpuset, DeviceDistance, Topology } from '../codec/structs.js';
import { typeCodes } from '../codec/types.js';
import { askForDistances, askForFabric, type WireCpuset } from '../compat/services.js';
import { call, type Wait } from '../runtime/calls.js';

/** Whose binding `getCpuset` reports: the whole process's or the calling thread's. */
export type BindEnvelope = keyof typeof bindEnvelopes;

export async function loadTopology(wait: Wait): Promise<Topology> {
  return decodePayload(typeCodes.topology, await call('loadTopology', [true], wait)) as Topology;
}

export async function getCpuset(envelope: unknown, wait: Wait): Promise<Cpuset> {
  if (typeof envelope !== 'string' || !Object.hasOwn(bindEnvelopes, envelope)) {
    throw new TypeError(`getCpuset takes ${Object.keys(bindEnvelopes).join(' or ')}; got ${show(envelope)}`);
  }
  await call('loadTopology', [false], wait);
  const cpuset = await call('getCpuset', [bindEnvelopes[envelope as BindEnvelope]], wait);
  return decodePayload(typeCodes.cpuset, cpuset) as Cpuset;
}

/** Launchers write these strings with and without the name of their source. */
const withoutSource = (text: unknown, what: string) => checkText(text, what).replace(/^hwloc:/i, '');

export async function parseCpusetString(text: unknown, wait: Wait): Promise<Cpuset> {
  const cpus = checkCpuList(withoutSource(text, wait.operation), wait.operation);
  return decodePayload(typeCodes.cpuset, await call('parseCpusetString', [`hwloc:${cpus}`], wait)) as Cpuset;
}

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
  topology: unknown,
  cpuset: unknown,
  info: WireInfo[],
  wait: Wait,
): Promise<DeviceDistance[]> {
  const encoder = new Encoder();
  const tree = topology == null ? null : encoder.bare('topology', topology, 'The topology');
  const cpus = encoder.bare(
    'cpuset',
    cpuset ?? (await getCpuset('PMIX_CPUBIND_PROCESS', wait)),
    'The cpuset',
  );
  // libpmix reads both without looking at their types.
  const [type, id] = [directive(info, 'PMIX_DEVICE_TYPE'), directive(info, 'PMIX_DEVICE_ID')];
  if (id !== undefined && typeof id !== 'string') {
    throw new TypeError(`PMIX_DEVICE_ID takes a device's name or uuid here; got ${show(id)}`);
  }
  // With any directive, libpmix looks only for the types that are named.
  const everyType = type === undefined && info.length > 0 ? encoder.directives({ PMIX_DEVICE_TYPE: 63 }) : [];
  const { status, payload } = await askForDistances(tree, cpus as WireCpuset, [...info, ...everyType], wait);
  if (status === statusTable.PMIX_ERR_NOT_FOUND) return [];
  if (status !== 0) {
    const spread =
      'Distances exist only from processors within one package. Bind the process, or give a cpuset.';
    const detail = status === statusTable.PMIX_ERR_NOT_AVAILABLE ? spread : undefined;
    throw new PmixError(status, { operation: wait.operation, detail });
  }
  const distances = decodeItems(typeCodes.deviceDistance, payload) as DeviceDistance[];
  return distances.sort((a, b) => a.minDistance - b.minDistance || a.maxDistance - b.maxDistance);
}

export type WireFabric = [index: number, info: WireInfo[] | null];
type Begin = (operation: string, options: CallOptions | undefined) => Wait;

/** A network between nodes, as the host describes it. */
export class Fabric implements AsyncDisposable {
  /** The number by which the host knows it. */
  readonly index: number;
  readonly #begin: Begin;
  #info: Info;
  #registered = true;

  /** @internal */
  constructor([index, info]: WireFabric, begin: Begin) {
    this.#info = decodeInfo(info);
    this.index = this.#info.PMIX_FABRIC_INDEX ?? index;
    this.#begin = begin;
  }

  /** The latest description. */
  get info(): Info {
    return this.#info;
  }

  /** Asks the host for a new description. */
  async update(options?: CallOptions): Promise<Info> {
    const wait = this.#begin('fabricUpdate', options);
    if (!this.#registered) {
      const detail = 'This fabric has been deregistered.';
      throw new PmixError('PMIX_ERR_NOT_FOUND', { operation: wait.operation, detail });
    }
    const [, info] = await askForFabric(this.index, wait);
    return (this.#info = decodeInfo(info));
  }

  /** Ends the registration. Calling it again does nothing. */
  async deregister(options?: CallOptions): Promise<void> {
    if (!this.#registered) return;
    const wait = this.#begin('fabricDeregister', options);
    this.#registered = false;
    await call('fabricDeregister', [this.index], wait);
  }

  /** The same as `deregister`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.deregister().catch(unlessFinalized);
  }
}
