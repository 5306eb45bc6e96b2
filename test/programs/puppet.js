// Runs the functions that its parent sends. See test/support/server.js.
import * as pmix from 'pmix';

const scope = { ...pmix };

process.on('message', async ({ id, source, args }) => {
  try {
    process.send({ id, result: await (0, eval)(`(${source})`)(scope, ...args) });
  } catch (error) {
    process.send({ id, error: { name: error.name, code: error.code, message: error.message } });
  }
});
process.on('disconnect', () => process.exit(0));
