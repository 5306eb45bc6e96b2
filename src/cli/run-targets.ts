// Where the output of `pmix run` goes: to its own streams, and to files.
import { createWriteStream, mkdirSync, openSync, type WriteStream } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { bytesOf } from '../base/bytes.js';
import { exactFolder } from '../base/inherited.js';
import type { LocalOutputChunk } from '../host/types.js';
import { jobNumberOf, MergedOutput } from './run-output.js';

type StreamName = LocalOutputChunk['stream'];

export interface OutputWishes {
  isTagged?: boolean;
  /** Whether standard error goes where standard output does. */
  isMerged?: boolean;
  /** One for each rank and stream, named as by Open MPI 4, or by Open MPI 5 in either of its ways. */
  files?: { layout: 'numbers' | 'namespaces' | 'suffixes'; path: string };
  onlyFiles?: boolean;
  /** Hydra's patterns. */
  stdout?: string;
  stderr?: string;
}

export class OutputTargets {
  readonly own: Record<StreamName, MergedOutput>;
  /** The first error in writing. */
  failure: NodeJS.ErrnoException | undefined;
  readonly #files = new Map<string, { file: WriteStream; lines: MergedOutput }>();

  constructor(
    private readonly wishes: OutputWishes,
    private readonly hostname: string,
    private readonly onFailure: () => void,
  ) {
    this.own = { stdout: this.#linesTo(process.stdout), stderr: this.#linesTo(process.stderr) };
  }

  /** Makes the files of a job's ranks, so that none is left from an earlier run. Throws if that fails. */
  prepare(nspace: string, size: number): void {
    for (let rank = 0; rank < size; rank++)
      for (const stream of ['stdout', 'stderr'] as const) this.#targetsOf({ nspace, rank, stream }, size);
  }

  async write(chunk: LocalOutputChunk, size: number): Promise<void> {
    try {
      await Promise.all(this.#targetsOf(chunk, size).map((target) => target.write(chunk)));
    } catch (error) {
      this.#fail(error as Error);
    }
  }

  /** Writes what is held back, and closes the files. */
  async end(): Promise<void> {
    const ends = Array.from(this.#files.values(), async ({ file, lines }) => {
      await lines.flush();
      await finished(file.end()).catch(this.#fail);
    });
    await Promise.all([...ends, this.own.stdout.flush(), this.own.stderr.flush()]);
  }

  #targetsOf({ nspace, rank, ...chunk }: Omit<LocalOutputChunk, 'data'>, size: number): MergedOutput[] {
    const { isMerged, files, onlyFiles } = this.wishes;
    const stream = isMerged ? 'stdout' : chunk.stream;
    const pattern = this.wishes[stream];
    if (pattern !== undefined) {
      const facts = { r: rank, g: Number(jobNumberOf(nspace)) - 1, p: 0, h: this.hostname, '%': '%' };
      return [this.#file(pattern.replace(/%([rgph%])/g, (_, key: keyof typeof facts) => String(facts[key])))];
    }
    if (!files) return [this.own[stream]];
    const padded = String(rank).padStart(String(size).length, '0');
    const path =
      files.layout === 'suffixes'
        ? `${files.path}.${nspace}.${padded}.${stream.slice(3)}`
        : join(
            files.path,
            files.layout === 'numbers' ? jobNumberOf(nspace) : nspace,
            `rank.${padded}`,
            stream,
          );
    return [this.#file(path), ...(onlyFiles ? [] : [this.own[stream]])];
  }

  #file(name: string): MergedOutput {
    const path = resolve(exactFolder(), name);
    if (!this.#files.has(path)) {
      mkdirSync(bytesOf(dirname(path)), { recursive: true });
      const file = createWriteStream('', { fd: openSync(bytesOf(path), 'w') });
      this.#files.set(path, { file, lines: this.#linesTo(file) });
    }
    return this.#files.get(path)!.lines;
  }

  #linesTo(stream: Writable): MergedOutput {
    return new MergedOutput(stream.on('error', this.#fail), this.wishes.isTagged ?? false);
  }

  readonly #fail = (error: Error): void => {
    if (this.failure) return;
    this.failure = error;
    this.onFailure();
  };
}
