/** From C's `NAME=value` texts. One without `=` is no variable, and is left out. */
export function decodeEnv(variables: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    variables.flatMap((variable) => {
      const at = variable.indexOf('=');
      return at > 0 ? [[variable.slice(0, at), variable.slice(at + 1)]] : [];
    }),
  );
}
