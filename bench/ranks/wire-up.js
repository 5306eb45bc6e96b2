// A whole rank: init, an allgather of 1 KiB, and finalize.
import { Client } from 'pmix';

const pmix = await Client.init();
await pmix.allgather('address', new Uint8Array(1024));
await pmix.finalize();
