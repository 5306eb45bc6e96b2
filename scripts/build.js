// Usage: node scripts/build.js [--werror] [native] [ts] [examples]
// Builds the named parts, or all of them, redoing only what changed.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { bundle } from './bundle.js';
import { checkout, fail, gypVariables, run, tool } from './commands.js';
import { findHeaders } from './pmix-headers.js';
import { findUcxHeaders } from './ucx-headers.js';

const { values: flags, positionals } = parseArgs({
  options: { werror: { type: 'boolean' } },
  allowPositionals: true,
});

const filesIn = (folder, ending) =>
  readdirSync(join(checkout, folder), { recursive: true })
    .filter((file) => file.endsWith(ending))
    .sort();

/** node-gyp lists the sources and finds the headers when it configures, so a change in either needs it again. */
function configure() {
  const record = join(checkout, 'build/configured.json');
  const previous = existsSync(record) ? JSON.parse(readFileSync(record, 'utf8')) : {};
  const wanted = {
    // Kept when not given, so that `npm test` after `npm run build` does not compile everything again.
    werror: flags.werror ?? previous.werror ?? false,
    sources: filesIn('native', '.cc'),
    gyp: readFileSync(join(checkout, 'binding.gyp'), 'utf8'),
    headers: [findHeaders(), findUcxHeaders()],
  };
  if (JSON.stringify(wanted) === JSON.stringify(previous)) return;
  const env = { ...process.env, ...gypVariables };
  run([tool('node-gyp'), 'configure', '--loglevel=warn', '--', `-Dwerror=${+wanted.werror}`], { env });
  writeFileSync(record, JSON.stringify(wanted));
}

const parts = {
  native() {
    configure();
    run([tool('node-gyp'), 'build', '--loglevel=error', `--jobs=${process.env.JOBS ?? 'max'}`]);
  },
  async ts() {
    run([tool('tsc')]);
    await bundle();
  },
  examples() {
    if (filesIn('examples', '.ts').length > 0) run([tool('tsc'), '--project', 'examples']);
  },
};

const names = positionals.length > 0 ? positionals : Object.keys(parts);
const unknown = names.find((name) => !Object.hasOwn(parts, name));
if (unknown) fail(`There is no part "${unknown}". Choose from: ${Object.keys(parts).join(', ')}.`);
for (const name of names) await parts[name]();
