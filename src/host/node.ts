import { mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { PmixError } from '../base/errors.js';
import type { Proc } from '../base/proc.js';

/** Where a host runs: its names and its files. */
export class HostNode {
  /** Without its domain, as libpmix has it, unless it is an address. `isIP` takes 2 ms to compile its patterns. */
  readonly hostname = /^[\d.]+$|:/.test(hostname()) ? hostname() : hostname().split('.')[0]!;
  /** Holds every file of the host and its jobs. Only this user can enter it. */
  readonly directory: string;
  /** What the namespaces of this host start with. */
  readonly name: string;

  constructor(parentDirectory: string) {
    this.directory = mkdtempSync(join(resolve(parentDirectory), 'pmix-run-'));
    this.name = `${basename(this.directory)}-${process.pid}`;
  }

  /** What a tool attaches to. */
  get uri(): string {
    const names = readdirSync(this.directory, { recursive: true, encoding: 'utf8' });
    const file = names.find((name) => name.endsWith(`.tool.${process.pid}`))!;
    return readFileSync(join(this.directory, file), 'utf8').split('\n')[0]!;
  }

  /** That of a rank, or for a wildcard of the job. */
  directoryOf({ nspace, rank, isWildcard }: Proc): string {
    return join(this.directory, nspace, isWildcard ? '' : String(rank));
  }

  /** Refuses a list of hosts that names another than this one. */
  checkHosts(list: string | undefined): void {
    const isHere = (name: string) =>
      ['localhost', '127.0.0.1', this.hostname].includes(name) || name.startsWith(`${this.hostname}.`);
    if (list?.split(',').some((host) => !isHere(host.split(':')[0]!))) {
      throw new PmixError('PMIX_ERR_JOB_FAILED_TO_MAP');
    }
  }
}
