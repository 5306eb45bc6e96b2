import { delays } from '../base/delays.js';

/**
 * Lets the command end by itself, and ends it soon otherwise. On Node 26, `process.exit` straight after work can wait
 * for ever for a compiler thread that in turn waits for a garbage collection.
 */
export function exitSoon(status: number): number {
  setTimeout(() => process.exit(status), delays.commandExit).unref();
  return status;
}
