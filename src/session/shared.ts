// The sessions of a process share their rounds and what they know of other processes. That needs a handle
// that outlives any one of them.
import { Client, type InitOptions } from '../client/client.js';
import { followEndings } from './endings.js';

let opening: Promise<Client> | undefined;
let holders = 0;

async function open(singleton: boolean | undefined): Promise<Client> {
  const shared = await Client.init({}, { singleton });
  try {
    await followEndings(shared);
    return shared;
  } catch (error) {
    await shared.finalize();
    throw error;
  }
}

/** The shared handle, which stays open at least as long as `holder`. */
export function holdShared(holder: Client, options: InitOptions | undefined): Promise<Client> {
  const held = (opening ??= open(options?.singleton));
  holders++;
  holder.own({
    async close() {
      if (--holders > 0) return;
      opening = undefined;
      await (await held).finalize();
    },
  });
  return held;
}

/** A session's own handle, and the shared one. */
export interface Handles {
  client: Client;
  shared: Client;
}
