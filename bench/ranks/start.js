// What importing the package and init add to a process that has just started.
const before = { time: performance.now(), memory: process.memoryUsage.rss() };
const { Client } = await import('pmix');
const imported = performance.now();
const pmix = await Client.init();
const figures = {
  time: (performance.now() - before.time) * 1000,
  import: (imported - before.time) * 1000,
  memory: (process.memoryUsage.rss() - before.memory) / 2 ** 20,
};
console.log(JSON.stringify(figures));
await pmix.finalize();
