// Talks to solver.c through published names. Usage: pmix run node steer.js ./solver
import { Client } from 'pmix';

const pmix = await Client.init();
await pmix.publish({ 'solver-steps': '100' });
// Asked first, since a name goes when the job that published it ends.
const total = pmix.lookup('solver-total', { PMIX_WAIT: true, PMIX_TIMEOUT: 60 });
await pmix.spawn([{ command: process.argv[2]!, count: 2 }]);
console.log('total', (await total).value);
await pmix.finalize();
