// Turns tsc's modules in build/lib into dist/. Those of the entry point `pmix` become one file, because Node
// spends most of a millisecond on each module and every rank of a job pays that. The others stay as they are.
import { readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { rollup } from 'rollup';
import { checkout } from './commands.js';

const modules = join(checkout, 'build/lib');
const main = join(modules, 'index.js');
const external = (id) => id.startsWith('node:');

/** A module that reads an import at load time would notice; the tests load them all. */
const onwarn = (warning, warn) => warning.code === 'CIRCULAR_DEPENDENCY' || warn(warning);

export async function bundle() {
  const merged = new Set((await rollup({ input: main, external, onwarn })).watchFiles);
  const others = readdirSync(join(checkout, 'src'), { recursive: true })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => join(modules, file.replace(/ts$/, 'js')))
    .filter((file) => !merged.has(file));
  const input = Object.fromEntries([main, ...others].map((file) => [relative(modules, file).slice(0, -3), file]));
  const build = await rollup({ input, external, preserveEntrySignatures: 'strict', treeshake: false, onwarn: (warning, warn) => warning.code === 'EMPTY_BUNDLE' || onwarn(warning, warn) });
  await build.write({
    dir: join(checkout, 'dist'),
    manualChunks: (file) => (merged.has(file) && file !== main ? 'roles' : undefined),
    chunkFileNames: '[name].js',
    hoistTransitiveImports: false,
    minifyInternalExports: false,
  });
}
