// Starts the ice job and couples with it. With --no-spawn, someone else starts the ice job.
import { join } from 'node:path';
import { Client } from 'pmix';
import { couple } from './couple.js';

await using pmix = await Client.init();
if (pmix.self.rank === 0 && !process.argv.includes('--no-spawn')) {
  await pmix.spawn([{ command: process.execPath, args: [join(import.meta.dirname, 'ice.js')], count: 3 }]);
}
await couple(pmix, 'ocean', 100);
