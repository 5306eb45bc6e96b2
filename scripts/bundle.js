// Turns tsc's modules in build/lib into a few files in dist/, since every rank of a job pays for what it loads.
// They are CommonJS, so that each can be loaded on the spot when one of its names is first used.
import { chmodSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { rollup } from 'rollup';
import { dts } from 'rollup-plugin-dts';
import { checkout } from './commands.js';

const modules = join(checkout, 'build/lib');
const manifest = JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8'));
const entryPoints = Object.values(manifest.exports).flatMap(
  (files) => /^\.\/dist\/(.*)\.js$/.exec(files.import)?.[1] ?? [],
);
/** Node 20 defines them only in its main context, and jest 29 loads modules in another. */
const disposeSymbols = ['dispose', 'asyncDispose']
  .map((name) => `Symbol.${name} ??= Symbol.for('nodejs.${name}');\n`)
  .join('');
const command = 'cli/main';
const programs = [
  command,
  'host/daemon',
  'probe/daemon',
  'testing/sweeper',
  'testing/rank/agent',
  'testing/rank/watcher',
];
const sourceOf = (name) => join(modules, `${name}.js`);

/** The first that matches a module has it. Any other is in its layer's file, in that folder. */
const chunks = Object.entries({
  'codec/catalog': [/^codec\/(catalog|descriptions)$/],
  // The classes that `pmix` exports, and what it takes to begin an init.
  core: [
    /^(base|binding|codec)\/(?!child)/,
    /^quirks\/(?!features|installed)/,
    /^(index|runtime\/(runtime|waits)|role\/(role|services|requester)|server\/server|client\/(client|startup)|tool\/(attachment|tool))$/,
  ],
  'client/groups': [
    /^client\/(bootstrap\/|connection$|construct|fenced-group|group|invit|member-deaths|roll-call)/,
  ],
  'role/services': [/^role\/(hardware|job-|packing|psets|publish|spawn$)/, /^quirks\//],
  // It is loaded while libpmix initialises.
  'runtime/runtime': [/^(runtime|role|client)\//],
});

/** Rollup itself splits the command, by subcommand. */
function chunkOf(file) {
  const name = relative(modules, file).slice(0, -'.js'.length);
  const [layer] = name.split('/');
  if (programs.includes(name) || layer === 'cli') return undefined;
  return chunks.find(([, patterns]) => patterns.some((one) => one.test(name)))?.[0] ?? `${layer}/${layer}`;
}

/** Rollup reads an import as a property at each use, so this defers Node's own modules and the package's alike. */
const requireOnDemand = `require = (id) => {
  const lazy = Object.create(new Proxy({}, {
    get: (_, name) => Object.setPrototypeOf(lazy, module.require(id))[name],
  }));
  return lazy;
};`;

/** The command's file starts as a shell script. To Node each of those lines is a string and a comment. */
function shellStart() {
  const [first, ...rest] = readFileSync(join(checkout, 'src/cli/start.sh'), 'utf8').trim().split('\n');
  const commands = rest.map((line) => line.trim()).filter((line) => !line.startsWith('#'));
  return [first, ...commands.map((line) => `':' //; ${line}`)].join('\n');
}

const plugin = {
  name: 'pmix',
  resolveImportMeta(property) {
    if (property !== 'dirname' && property !== 'filename')
      this.error(`CommonJS has no import.meta.${property}`);
    return `__${property}`;
  },
  // V8 reads JSON several times faster than the same table as code.
  async load(file) {
    if (dirname(file) !== join(modules, 'base/generated')) return null;
    const declare = ([name, table]) =>
      `export const ${name} = JSON.parse(${JSON.stringify(JSON.stringify(table))});`;
    return Object.entries(await import(pathToFileURL(file)))
      .map(declare)
      .join('\n');
  },
  // One character beyond ASCII has Node decode the whole file, into twice the size.
  renderChunk: (code) =>
    code.replace(/[^\0-~]/g, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, '0')}`),
  generateBundle(_, files) {
    const emit = (fileName, source) => this.emitFile({ type: 'asset', fileName, source });
    // The command then does without Node's loader of ES modules.
    emit(join(dirname(command), 'package.json'), '{ "type": "commonjs" }\n');
    for (const name of entryPoints) {
      const { fileName } = Object.values(files).find(
        ({ facadeModuleId }) => facadeModuleId === sourceOf(name),
      );
      const names = this.getModuleInfo(sourceOf(name)).exports.filter((name) => name !== '*');
      const [list, file] = [names.join(', '), `'./${relative(dirname(name), fileName)}'`];
      const code = `export const { ${list} } = createRequire(import.meta.url)(${file});`;
      emit(`${name}.js`, `import { createRequire } from 'node:module';\n${code}\n`);
      // For a loader that cannot require an ES module, such as jest's.
      emit(
        `${name}.cjs`,
        `${disposeSymbols}const { ${list} } = require(${file});\nmodule.exports = { ${list} };\n`,
      );
      emit(`${name}.d.ts`, `export * from './${basename(name)}.cjs';\n`);
    }
  },
};

/** A module that has only types is empty. Any other warning, such as of a cycle of modules, fails the build. */
function onwarn({ code, message }) {
  // Files may need each other, as none loads another before it uses it.
  if (code !== 'EMPTY_BUNDLE' && code !== 'CIRCULAR_CHUNK') throw new Error(message);
}

/** Only what the entry points lead to. */
async function bundleTypes() {
  const build = await rollup({
    input: Object.fromEntries(entryPoints.map((name) => [name, join(modules, `${name}.d.ts`)])),
    external: (id) => id.startsWith('node:'),
    plugins: [dts()],
  });
  await build.write({
    dir: join(checkout, 'dist'),
    entryFileNames: '[name].d.cts',
    chunkFileNames: ({ name }) => `types/${basename(name, '.d')}.d.cts`,
    minifyInternalExports: false,
  });
}

export async function bundle() {
  await bundleTypes();
  const build = await rollup({
    input: Object.fromEntries([
      ...entryPoints.map((name) => [chunkOf(sourceOf(name)), sourceOf(name)]),
      ...programs.map((name) => [name, sourceOf(name)]),
    ]),
    external: (id) => id.startsWith('node:') || Object.hasOwn(manifest.dependencies, id),
    plugins: [plugin],
    preserveEntrySignatures: 'allow-extension',
    treeshake: false,
    onwarn,
  });
  await build.write({
    dir: join(checkout, 'dist'),
    format: 'cjs',
    banner: ({ name }) => (name === command ? shellStart() : ''),
    intro: requireOnDemand,
    manualChunks: chunkOf,
    entryFileNames: ({ name }) => (name === command ? '[name].js' : '[name].cjs'),
    chunkFileNames: ({ name }) => (name.includes('/') ? '[name].cjs' : 'cli/[name].cjs'),
    generatedCode: { constBindings: true },
    hoistTransitiveImports: false,
    minifyInternalExports: false,
  });
  chmodSync(join(checkout, 'dist', `${command}.js`), 0o755);
}
