// Two models in one job, each with a communicator of its own and one for both:
//   pmix run -n 4 --pset ocean node climate.js : -n 3 --pset ice node climate.js
import { Session } from 'pmix/session';

await using session = await Session.init();
const ocean = await session.group('ocean');
const ice = await session.group('ice');
const isOcean = ocean.has(session.client.self);
const name = isOcean ? 'ocean' : 'ice';

await using model = await session.communicator(isOcean ? ocean : ice, name);
await using coupled = await session.communicator(ocean.union(ice), 'coupled');

// Each model works out a mean among its own processes, and its first tells the other model.
const temperatures = await model.allgather((isOcean ? 4 : -20) + model.rank);
const mean = temperatures.reduce((sum, value) => sum + value) / model.size;
const [oceanRoot] = ocean.translateRanks([0], coupled.group);
const [iceRoot] = ice.translateRanks([0], coupled.group);
const water = await coupled.broadcast(mean, { root: oceanRoot });
const surface = await coupled.broadcast(mean, { root: iceRoot });

console.log(
  `${name} ${model.rank} of ${model.size} is ${coupled.rank} of ${coupled.size}: water ${water}, ice ${surface}`,
);
