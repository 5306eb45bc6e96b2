import { mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { PmixError } from '../base/errors.js';
import type { Proc } from '../base/proc.js';
import { isThisNode, nodeName } from '../base/this-node.js';

/** Where a host runs: its names and its files. */
export class HostNode {
  readonly hostname = nodeName();
  /** Holds every file of the host and its jobs. Only this user can enter it. */
  readonly directory: string;
  /** What the namespaces of this host start with. Keys are often made from them, and cannot start with `pmix`. */
  readonly name: string;

  constructor(parentDirectory: string) {
    this.directory = mkdtempSync(join(resolve(parentDirectory), 'pmix-run-'));
    this.name = `node-${basename(this.directory)}-${process.pid}`;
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
    if (list?.split(',').some((host) => !isThisNode(host.split(':')[0]!))) {
      throw new PmixError('PMIX_ERR_JOB_FAILED_TO_MAP');
    }
  }
}
