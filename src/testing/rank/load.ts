// Makes a function on a rank from what the test has sent.
import { strict as assert } from 'node:assert';
import { existsSync } from 'node:fs';
import { createRequire, isBuiltin, SourceMap, type SourceMapPayload, type SourceMapping } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { compileFunction, constants } from 'node:vm';
import { show } from '../../base/show.js';
import * as pmix from '../../index.js';
import { isTypeScript } from '../syntax.js';
import { transfer } from '../transfer.js';
import type { Export, Source, Task } from '../wire.js';

type Body = (...args: unknown[]) => unknown;
type Exports = Record<string, unknown>;

// @ts-expect-error It has no types, and no exports.
const useTypeScript = () => import('tsx');

/** Where TypeScript has become CommonJS, Node takes all of its exports for the default one. */
function asWritten(namespace: Exports): Exports {
  const commonJs = namespace['default'] as Exports | undefined;
  return commonJs?.['__esModule'] ? commonJs : namespace;
}

async function loadExport({ file, name, args }: Export): Promise<Body> {
  // TypeScript names a file by what it would be compiled to.
  if (isTypeScript(file) || !existsSync(file)) await useTypeScript();
  const exports = asWritten((await import(pathToFileURL(file).href)) as Exports);
  const body = exports[name] ?? (exports['default'] as Exports | undefined)?.[name];
  if (typeof body !== 'function') throw new TypeError(`${show(file)} exports no function ${show(name)}`);
  return (...first) => (body as Body)(...first, ...(transfer.unpack(args) as unknown[]));
}

/** Each is loaded at its first use: a word in the function need not mean the import. */
function importsOf({ file, imports }: Source): object {
  const require = createRequire(file);
  const scope = { require };
  for (const [local, { from, name }] of Object.entries(imports)) {
    const get = () => {
      try {
        const exports = require(from) as Exports;
        const isWhole = name === undefined || (name === 'default' && !exports['__esModule']);
        return isWhole ? exports : exports[name];
      } catch (cause) {
        const reason = String((cause as Error).message).split('\n')[0]!;
        throw new Error(
          `${local} from ${show(from)} cannot be loaded on a rank. Use await import() for it, or return the value ` +
            `and use ${local} in the test. ${reason}`,
          { cause },
        );
      }
    };
    Object.defineProperty(scope, local, { get });
  }
  return scope;
}

/** tsx takes longer to start than the rest of a rank. */
const mayLoadTypeScript = ({ file, code, imports }: Source) =>
  isTypeScript(file) &&
  (/\b(mport|require)\((?!['"]node:)/.test(code) ||
    Object.values(imports).some(({ from }) => !isBuiltin(from) && !/^pmix(\/|$)/.test(from)));

/** See `ParsedFile.functionAt`. */
const ending = 'return $rank; function $mport(...args) { return import(args[0], args[1]).then($asWritten); }';

export class Loader {
  /** By the name that compiled code has in stack traces. */
  readonly #compiled = new Map<string, Source>();
  #isInline = false;

  async load({ source, values, functions }: Task): Promise<Body> {
    if (!('code' in source)) return loadExport(source);
    this.#isInline = true;
    if ([source, ...Object.values(functions)].some(mayLoadTypeScript)) await useTypeScript();
    const scope: Exports = { ...pmix, assert, sleep, ...(transfer.unpack(values) as object) };
    for (const [name, helper] of Object.entries(functions)) scope[name] = this.#compile(helper, scope);
    return this.#compile(source, scope);
  }

  /** Gives an error the lines of the test's file, and the way out if it is about a variable there. */
  explain(error: unknown): void {
    if (!(error instanceof Error) || Object.isFrozen(error)) return;
    for (const [name, { file, map }] of this.#compiled) {
      const lines = new SourceMap(JSON.parse(map!) as SourceMapPayload);
      const original = (_: string, line: string, column: string) => {
        const { originalLine = 0, originalColumn = 0 } = lines.findEntry(
          +line - 1,
          +column - 1,
        ) as Partial<SourceMapping>;
        return `${file}:${originalLine + 1}:${originalColumn + 1}`;
      };
      const parts = error.stack?.split(`${name}:`) ?? [];
      error.stack = parts
        .map((part, at) => (at > 0 ? part.replace(/^(\d+):(\d+)/, original) : part))
        .join('');
    }
    const missing = error instanceof ReferenceError && /^(\S+) is not defined$/.exec(error.message)?.[1];
    if (missing && this.#isInline)
      error.message +=
        `. A function on a rank cannot see the variables around it. Pass { scope: { ${missing} } } in the ` +
        'options, or make the rank a module and export.';
  }

  #compile(source: Source, scope: object): Body {
    const { code, file, offset, map } = source;
    // Node would read an assertion's text from the file, at the compiled code's line.
    const filename = map ? `${file}~${this.#compiled.size}` : file;
    if (map) this.#compiled.set(filename, source);
    const make = compileFunction(`${code}\n${ending}`, ['$asWritten', '$rank'], {
      filename,
      lineOffset: offset?.line ?? 0,
      columnOffset: offset?.column ?? 0,
      contextExtensions: [importsOf(source), scope],
      importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
    });
    return (make as (given: typeof asWritten) => Body)(asWritten);
  }
}
