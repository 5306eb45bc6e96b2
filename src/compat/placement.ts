// What PRRTE can say about its nodes, and what it can be told about them.
import type { ServerInfo } from '../tool/discover.js';
import { isPrrte } from './tool-prrte.js';
import { majorOf, serverMajor } from './version.js';

const isOldPrrte = (server: ServerInfo) => isPrrte(server) && (majorOf(server.version) ?? serverMajor()) < 7;

/** PRRTE 3 adds its answer to a list that it has just freed. Its daemons' process table names the nodes too. */
export const allocationQueryIsSafe = (server: ServerInfo): boolean => !isOldPrrte(server);

/** PRRTE lists the node of its first daemon first, whether or not jobs may run there. */
export const listsItsOwnNode = (server: ServerInfo): boolean => isPrrte(server);

/** PRRTE 3 takes one mapping rule for a whole job. */
export const mapsEachApplication = (server: ServerInfo): boolean => !isOldPrrte(server);
