// libpmix 4 to 6 crash at init for a uid with no passwd entry and no HOME (test/upstream/no-home.c).
// native/library.cc sees to this process. This is for those that it starts.
import { userInfo } from 'node:os';
import { attempt } from '../base/procfs.js';

/** libpmix loads plugins from ~/.pmix, so this is a folder that only root could make. */
const noHome = '/nonexistent';

export function withHome<Env extends Readonly<Record<string, string | undefined>>>(env: Env): Env {
  return env['HOME'] !== undefined || attempt(() => userInfo()) ? env : { ...env, HOME: noHome };
}
