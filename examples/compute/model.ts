// One process of a block. It knows neither where it runs nor with whom it will be coupled.
import { acceptCoupling } from 'pmix/compute';
import { Session } from 'pmix/session';

await using session = await Session.init();
await using coupled = await acceptCoupling(session);
const names = await coupled.allgather(process.env['NODE_PMIX_APPLICATION']);
if (coupled.rank === 0) console.log(`coupled: ${names.join(' ')}`);
