import { Client } from 'pmix';
import { couple } from './couple.js';

await using pmix = await Client.init();
await couple(pmix, 'ice', 200);
