/** A mistake on the command line. `pmix` prints the message, points to the help and exits with status 2. */
export class UsageError extends Error {}
