const listenersBySignal = new WeakMap<AbortSignal, Set<() => void>>();

function tellListeners(this: AbortSignal): void {
  for (const listener of listenersBySignal.get(this)!) listener();
}

/**
 * Calls `listener` when `signal` aborts, and returns the function that takes that back. All share one listener on
 * the signal, since Node warns of more than ten.
 */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (!signal) return () => {};
  const listeners = listenersBySignal.get(signal) ?? new Set();
  if (listeners.size === 0) signal.addEventListener('abort', tellListeners);
  listenersBySignal.set(signal, listeners.add(listener));
  return () => {
    if (listeners.delete(listener) && listeners.size === 0)
      signal.removeEventListener('abort', tellListeners);
  };
}
