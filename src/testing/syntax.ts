// What the harness needs to know of a test's file: its functions and its imports.
import { parse } from '@babel/parser';
import type { Place } from './origin.js';
import type { Imports } from './wire.js';

type Program = ReturnType<typeof parse>['program'];
type Node = Pick<Program, 'start' | 'end' | 'loc'> & { type: string; body?: unknown };

export const isTypeScript = (file: string): boolean => /\.[cm]?tsx?$/.test(file);

const isNode = (value: unknown): value is Node => typeof (value as Node | undefined)?.type === 'string';

const nodesIn = (node: Node): Node[] => [
  node,
  ...Object.values<unknown>(node).flat().filter(isNode).flatMap(nodesIn),
];

export class ParsedFile {
  readonly #program: Program;

  constructor(
    readonly file: string,
    readonly text: string,
  ) {
    this.#program = parse(text, {
      sourceType: 'module',
      errorRecovery: true,
      attachComment: false,
      plugins: [
        'decorators-legacy',
        ...(isTypeScript(file) ? ['typescript' as const] : []),
        ...(/\.[cm]?ts$/.test(file) ? [] : ['jsx' as const]),
      ],
    }).program;
  }

  /** Those that `code` may use. */
  importsFor(code: string): Imports {
    const words = new Set(code.match(/[\p{ID_Continue}$]+/gu));
    const imports: Imports = {};
    for (const statement of this.#program.body) {
      if (statement.type !== 'ImportDeclaration' || statement.importKind === 'type') continue;
      for (const specifier of statement.specifiers.filter(({ local }) => words.has(local.name))) {
        const named = specifier.type === 'ImportSpecifier' ? specifier.imported : undefined;
        const other = specifier.type === 'ImportDefaultSpecifier' ? 'default' : undefined;
        const name = named ? ('name' in named ? named.name : named.value) : other;
        imports[specifier.local.name] = { from: statement.source.value, name };
      }
    }
    return imports;
  }

  /**
   * The function, or class, whose head is at this place or comes next: a source map need not have the head itself.
   * Each `import(` in its text calls `$mport`, which has the same length.
   */
  functionAt({ line, column }: Place, isClass: boolean): (Place & { text: string }) | undefined {
    const wanted = isClass
      ? /^Class(Expression|Declaration)$/
      : /Function(Expression|Declaration)$|^ObjectMethod$/;
    const comesLater = (edge: { line: number; column: number }) =>
      (edge.line - line - 1 || edge.column - column) > 0;
    const found = nodesIn(this.#program)
      .filter(
        ({ type, loc, body }) =>
          wanted.test(type) && comesLater(isClass ? loc!.end : (body as Node).loc!.start),
      )
      .sort((a, b) => a.start! - b.start!)[0];
    if (!found) return undefined;
    const letters = this.text.slice(found.start!, found.end!).split('');
    for (const { type, start } of nodesIn(found)) if (type === 'Import') letters[start! - found.start!] = '$';
    const { start } = found.loc!;
    return { file: this.file, line: start.line - 1, column: start.column, text: letters.join('') };
  }
}
