import { iofChannels } from '../base/generated/constants.js';
import { show } from '../base/show.js';
import type { IofChannel } from './handlers.js';

const bits = new Map<IofChannel, number>([
  ['stdin', iofChannels.PMIX_FWD_STDIN_CHANNEL],
  ['stdout', iofChannels.PMIX_FWD_STDOUT_CHANNEL],
  ['stderr', iofChannels.PMIX_FWD_STDERR_CHANNEL],
  ['stddiag', iofChannels.PMIX_FWD_STDDIAG_CHANNEL],
]);

export const channelsOf = (mask: number): IofChannel[] =>
  [...bits].filter(([, bit]) => mask & bit).map(([name]) => name);

export function encodeChannel(channel: IofChannel): number {
  const bit = bits.get(channel);
  if (bit) return bit;
  throw new TypeError(`The channel is 'stdin', 'stdout', 'stderr' or 'stddiag'; got ${show(channel)}`);
}
