// What a host can ask of the addon's check on those who connect (native/server/admission.h).
import { PmixError } from '../base/errors.js';
import { statusTable } from '../base/generated/statuses.js';
import type { WireInfo } from '../binding/addon.js';
import { directive } from '../codec/directives.js';

/** Whether the tools of other users are admitted, and whether those on other nodes are. */
export const admissionPolicy = (info: readonly WireInfo[]): [boolean, boolean] => [
  directive(info, 'PMIX_SERVER_ALLOW_FOREIGN_TOOLS') === true,
  directive(info, 'PMIX_SERVER_REMOTE_CONNECTIONS') === true,
];

export const admitsOthers = (info: readonly WireInfo[]): boolean => admissionPolicy(info).includes(true);

/** libpmix grants PMIX_REGISTER_CLEANUP itself, before it asks the handler (pmix_server_job_ctrl). */
export function refuseJobControlForOthers(operation: string): never {
  const detail =
    'A server with a jobControl handler cannot admit other users or remote tools: libpmix would delete any ' +
    "file that they name, with this process's rights. Leave that handler out, or run a server for each user.";
  throw new PmixError('PMIX_ERR_NOT_SUPPORTED', { operation, detail });
}

/** Whether a tool that starts with these directives takes connections, as a server does. */
export const toolListens = (info: readonly WireInfo[]): boolean =>
  directive(info, 'PMIX_LAUNCHER') === true || directive(info, 'PMIX_SERVER_SCHEDULER') === true;

export const explainUnguarded = (status: number): string | undefined =>
  status === statusTable.PMIX_ERR_INVALID_CRED
    ? 'Here a server cannot tell its own user from others, so it does not listen. It needs the socket ' +
      'diagnostics of Linux (the modules inet_diag and tcp_diag) and, in a user namespace, another uid than nobody.'
    : undefined;
