// Joins the communicator that spawned it, says who it is, and leaves.
import { Session } from 'pmix/session';

const session = await Session.init();
const joined = await session.parent();
await joined.allgather(`child ${session.client.self.rank} of ${joined.remote.size}`);
await joined.free();
await session.finalize();
