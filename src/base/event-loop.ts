/** Resolves once Node has read the input that is ready now: two turns of its loop have a poll between them. */
export const afterReadyInput = (): Promise<void> =>
  new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
