// Turns tsc's modules in build/lib into dist/. Those of the entry point `pmix` become one file, because Node
// spends a third of a millisecond on each module and every rank of a job pays that. The others stay apart.
import { readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { rollup } from 'rollup';
import { checkout } from './commands.js';

const modules = join(checkout, 'build/lib');
const main = join(modules, 'index.js');
const isBuiltin = (id) => id.startsWith('node:');
const standIn = '\0builtin:';

/** A module that has only types is empty. Any other warning, such as of a cycle, fails the build. */
function onwarn({ code, message }) {
  if (code !== 'EMPTY_BUNDLE') throw new Error(message);
}

/** Importing one of Node's own modules loads all of its parts. In `merged`, each is fetched at its first use. */
const builtinsOnDemand = (merged) => ({
  name: 'builtins-on-demand',
  resolveId: (id, importer) => (isBuiltin(id) ? merged.has(importer) && standIn + id : null),
  load(id) {
    if (!id.startsWith(standIn)) return null;
    const fetch = `process.getBuiltinModule('${id.slice(standIn.length)}')`;
    const code = `const lazy = Object.create(new Proxy({}, {
      get: (_, name) => Object.defineProperty(lazy, name, { value: ${fetch}[name] })[name],
    }));
    export default lazy;`;
    return { code, syntheticNamedExports: true };
  },
});

export async function bundle() {
  const merged = new Set((await rollup({ input: main, external: isBuiltin, onwarn })).watchFiles);
  const others = readdirSync(join(checkout, 'src'), { recursive: true })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => join(modules, file.replace(/ts$/, 'js')))
    .filter((file) => !merged.has(file));
  const build = await rollup({
    input: Object.fromEntries([main, ...others].map((file) => [relative(modules, file).slice(0, -3), file])),
    plugins: [builtinsOnDemand(merged)],
    preserveEntrySignatures: 'strict',
    treeshake: false,
    onwarn,
  });
  await build.write({
    dir: join(checkout, 'dist'),
    manualChunks: (file) => (merged.has(file) || file.startsWith(standIn) ? 'roles' : undefined),
    chunkFileNames: '[name].js',
    hoistTransitiveImports: false,
    minifyInternalExports: false,
  });
}
