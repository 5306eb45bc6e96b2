import type { Pmi1Trace } from './options.js';
import { limits, quote } from './wire.js';

/** The variable that makes `pmix run` and `pmix pmi1` print every line. */
export const traceVariable = 'NODE_PMIX_PMI1_TRACE';

export const wantsTrace = (env: Readonly<Record<string, string | undefined>>): boolean =>
  !['', '0'].includes(env[traceVariable] ?? '');

export const formatTrace = ({ rank, direction, line }: Pmi1Trace): string =>
  `rank ${rank} ${direction === 'request' ? '->' : '<-'} ${quote(line, limits.line)}`;
