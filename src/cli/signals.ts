// A command ignores the signals that it was started with ignored, as under nohup. Node has forgotten them.
import { constants } from 'node:os';
import { inherited } from '../base/inherited.js';

const isIgnored = (name: NodeJS.Signals) => inherited().ignoredSignals.includes(constants.signals[name]);

export function keepIgnoring(): void {
  for (const name of ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGTSTP'] as const)
    if (isIgnored(name)) process.on(name, () => {});
}

export function onSignal(name: NodeJS.Signals, handler: () => void, how: 'on' | 'once' = 'on'): void {
  if (!isIgnored(name)) process[how](name, handler);
}
