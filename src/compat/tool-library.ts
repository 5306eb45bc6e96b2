// Where libpmix's tool role falls short.
import { start } from '../core/calls.js';
import { encodeDirectives } from '../core/encode.js';
import { encodeProc, type Proc } from '../core/proc.js';
import { Registration } from '../core/registrations.js';
import type { WireProc } from '../native.js';
import { libraryMajor } from './version.js';

/** A second tool_init corrupts the heap on 4 and 5 once a URI has been given, and fails on 6. */
export const survivesRestart = (): boolean => libraryMajor() >= 7;

/** Before 5 there is no PMIx_tool_is_connected. */
export const knowsWhetherConnected = (): boolean => libraryMajor() >= 5;

/**
 * The output of a job that a tool spawns goes to output handler 0, which prints it and has no callback. Pulling
 * it after the spawn instead lets new output overtake what the server has cached. So handler 0 is removed, and
 * the next pull takes its number. The tool is its own server meanwhile: a real one would take the 0 for the
 * number of somebody else's pull.
 */
export async function freeDefaultOutputHandler(self: Proc, server: WireProc | undefined): Promise<void> {
  await start('toolSetServer', [encodeProc(self), []]);
  await start('iofDeregisterDefault', []);
  await (server ? start('toolSetServer', [server, []]) : start('toolDisconnect', [null]));
}

/** libpmix tells only one server which events it wants, unless a registration brings a directive. */
export async function announceHandlers(): Promise<void> {
  const info = encodeDirectives({ 'node-pmix.announce': true });
  const announce = async (codes: readonly number[]) => {
    const registration = await Registration.open([...codes], info, (delivery) => delivery.finish(0, []));
    await registration.close();
  };
  await Promise.allSettled(Registration.allCodes().map(announce));
}
