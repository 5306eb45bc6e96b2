// What PRRTE can say about its nodes, and what it can be told about them.
import { prrteHas } from '../quirks/index.js';
import { isPrrte } from '../quirks/prrte.js';
import type { ServerInfo } from '../tool/discover.js';

/** PRRTE 3 and 4 add the answer to a list that they have just freed. The daemons' process table names the nodes too. */
export const allocationQueryIsSafe = (server: ServerInfo): boolean =>
  !prrteHas('allocationQueryUsesFreedList', server);

/** PRRTE lists the node of its first daemon first, whether or not jobs may run there. */
export const listsItsOwnNode = (server: ServerInfo): boolean => isPrrte(server);

/** PRRTE 3 and 4 take one mapping rule for a whole job. */
export const mapsEachApplication = (server: ServerInfo): boolean => !prrteHas('mapsWholeJobs', server);
