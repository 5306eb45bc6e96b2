import { Client } from '../client/client.js';

/** A session's own handle, and the shared one. */
export interface Handles {
  client: Client;
  shared: Client;
}

/** The sessions of a process share their rounds, which so need a handle that outlives any one of them. */
export class SharedHandle {
  #opening: Promise<Client> | undefined;
  #holders = 0;

  /** It stays open at least as long as `holder`. */
  async holdFor(holder: Client): Promise<Client> {
    const { deaths, isAlone } = holder.runtime;
    const held = (this.#opening ??= Client.init({}, { singleton: isAlone }));
    this.#holders++;
    holder.own({
      close: async () => {
        if (--this.#holders > 0) return;
        this.#opening = undefined;
        await (await held).finalize();
      },
    });
    return (await Promise.all([held, deaths.listen(true)]))[0];
  }
}
