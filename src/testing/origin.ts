// Finds where a function was written, although a test runner or a compiler has rewritten it since.
import { readFileSync } from 'node:fs';
import { Session, type Debugger, type Runtime } from 'node:inspector';
import { SourceMap, type SourceMapPayload, type SourceMapping } from 'node:module';
import { isAbsolute } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { runInThisContext } from 'node:vm';

/** Lines and columns count from 0. */
export interface Place {
  file: string;
  line: number;
  column: number;
}

interface Inspector {
  session: Session;
  scripts: Map<string, Debugger.ScriptParsedEventDataType>;
  /** How the inspector is handed a function. */
  subject?: object | undefined;
}

const name = 'node-pmix.inspector';

/** One for the thread, since jest loads this file again for each test. Closing it would drop V8's coverage. */
function openInspector(): Inspector {
  const outside = runInThisContext('globalThis') as Record<symbol, Inspector | undefined>;
  const existing = outside[Symbol.for(name)];
  if (existing) return existing;
  const { session, scripts }: Inspector = (outside[Symbol.for(name)] = {
    session: new Session(),
    scripts: new Map(),
  });
  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => params.url && scripts.set(params.scriptId, params));
  session.post('Debugger.enable');
  session.post('Debugger.setSkipAllPauses', { skip: true });
  return outside[Symbol.for(name)]!;
}

/** A session on its own thread answers before `post` returns. */
function locationOf(code: object, inspector: Inspector): Debugger.Location | undefined {
  const { session } = inspector;
  let properties: Runtime.InternalPropertyDescriptor[] | undefined;
  inspector.subject = code;
  const expression = `globalThis[Symbol.for('${name}')].subject`;
  session.post('Runtime.evaluate', { expression, objectGroup: name }, (_, { result }) =>
    session.post(
      'Runtime.getProperties',
      { objectId: result.objectId!, ownProperties: true },
      (_, found) => (properties = found.internalProperties),
    ),
  );
  session.post('Runtime.releaseObjectGroup', { objectGroup: name });
  inspector.subject = undefined;
  return properties?.find(({ name }) => name === '[[FunctionLocation]]')?.value?.value as Debugger.Location;
}

const urlOf = (text: string, base?: URL) => (isAbsolute(text) ? pathToFileURL(text) : new URL(text, base));

/** vitest 5 keeps its source maps to itself, and applies them to stacks. So this makes an error at that place. */
function asStacksShow({ file, line, column }: Place): Place {
  const code = '(Error) => new Error().stack';
  const offsets = { lineOffset: line, columnOffset: column - code.indexOf('new') };
  const stackOf = runInThisContext(code, { filename: file, ...offsets }) as (type: unknown) => unknown;
  const frame = /:(\d+):(\d+)\)?$/m.exec(String(stackOf(Error)));
  return frame ? { file, line: Number(frame[1]) - 1, column: Number(frame[2]) - 1 } : { file, line, column };
}

/** A place in the function's head, or just before it. Throws if it is in no file. */
export function originOf(code: object): Place {
  const inspector = openInspector();
  const { scriptId, lineNumber: line, columnNumber: column = 0 } = locationOf(code, inspector)!;
  const { url, sourceMapURL } = inspector.scripts.get(scriptId)!;
  const script = urlOf(url);
  if (!sourceMapURL) return asStacksShow({ file: fileURLToPath(script), line, column });
  const inline = /^data:.*?base64,(.*)/.exec(sourceMapURL)?.[1];
  const base = inline ? script : urlOf(sourceMapURL, script);
  const payload = JSON.parse(
    String(inline ? Buffer.from(inline, 'base64') : readFileSync(base)),
  ) as SourceMapPayload;
  const entry = new SourceMap(payload).findEntry(line, column) as SourceMapping;
  const file = fileURLToPath(urlOf(`${payload.sourceRoot ?? ''}${entry.originalSource}`, base));
  return { file, line: entry.originalLine, column: entry.originalColumn };
}
