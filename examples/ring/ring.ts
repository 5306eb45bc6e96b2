// Passes a token round a ring of TCP connections, over the network card that is nearest to each process.
//   pmix run -n 4 node ring.js
import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { networkInterfaces } from 'node:os';
import { text } from 'node:stream/consumers';
import { Client } from 'pmix';

await using pmix = await Client.init();
const { rank } = pmix.self;

// Distances are measured from one package, so an unbound process goes by its first processor.
const { source, cpus } = await pmix.getCpuset();
const first = { source, cpus: String(parseInt(cpus!)) };
const cards = await pmix.computeDistances(null, first, { PMIX_DEVICE_TYPE: 'PMIX_DEVTYPE_NETWORK' });
const [nearest] = cards.flatMap(({ osName }) =>
  (networkInterfaces()[osName ?? ''] ?? [])
    .filter(({ family, internal }) => family === 'IPv4' && !internal)
    .map(({ address }) => ({ card: osName, address })),
);
if (!nearest) throw new Error('PMIx reports no network card with an IPv4 address.');

const server = createServer().listen(0, nearest.address);
const incoming = once(server, 'connection') as Promise<[Socket]>;
await once(server, 'listening');

pmix.put('host', nearest.address);
pmix.put('port', (server.address() as AddressInfo).port);
await pmix.commit();
await pmix.fence();
const next = { nspace: pmix.job.nspace, rank: (rank + 1) % pmix.size };
const [host, port] = (await pmix.getMany([
  [next, 'host'],
  [next, 'port'],
])) as [string, number];

const pass = (token: string) => connect({ host, port, localAddress: nearest.address }).end(token);
if (rank === 0) pass('0');
const [socket] = await incoming;
const { remoteAddress } = socket;
const token = await text(socket);
if (rank !== 0) pass(`${token} > ${rank}`);
server.close();
console.log(`rank ${rank} got "${token}" from ${remoteAddress} on ${nearest.card}`);
await pmix.fence();
