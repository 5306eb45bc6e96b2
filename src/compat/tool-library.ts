// Where libpmix's tool role falls short.
import { statusTable } from '../base/generated/statuses.js';
import { encodeDirectives } from '../codec/encode.js';
import { libraryHas } from '../quirks/index.js';
import { start } from '../runtime/calls.js';
import { Registration } from '../runtime/events.js';

/** A second tool_init corrupts the heap on 4 and 5 once a URI has been given, and fails on 6. */
export const survivesRestart = (): boolean => !libraryHas('onlyClientRestarts');

/** Before 7, finalizing after an attach frees the server's record twice. */
export const overReleasesServer = (): boolean => libraryHas('overReleasesServer');

/** Before 4.2.3 there is no PMIx_tool_is_connected. */
export const knowsWhetherConnected = (): boolean => !libraryHas('lacksIsConnected');

/** 6.1 reports every push as a failure of communication. A real one shows at the next push, as PMIX_ERR_UNREACH. */
export const statusOfPush = (status: number): number =>
  status === statusTable.PMIX_ERR_COMM_FAILURE && libraryHas('pushReportsFailure') ? 0 : status;

/** A disconnect leaves the socket open if the server came from tool_init or has been through set_server. */
export async function hangUp(address: { host: string; port: number } | undefined): Promise<void> {
  if (address) await start('toolHangUp', [address.host, String(address.port)]);
}

/**
 * libpmix tells only the current server which events it wants. A second registration tells a new one, and on 7
 * has to stay: removing it would be counted against the first server, and cancel the events at the new one.
 * `told` holds the codes that this server knows of.
 */
export async function announceHandlers(told: Set<string>): Promise<void> {
  const info = encodeDirectives({ 'node-pmix.announce': true });
  const announce = async (codes: readonly number[]) => {
    if (told.has(String(codes))) return;
    told.add(String(codes));
    const registration = await Registration.open([...codes], info, (delivery) => delivery.finish(0, []));
    if (!libraryHas('countsHandlersAcrossServers')) await registration.close();
  };
  await Promise.allSettled(Registration.allCodes().map(announce));
}

/** Before 7, one event can be replayed under two sources. */
export const replaysKeepSource = (): boolean => !libraryHas('replayLosesSource');
