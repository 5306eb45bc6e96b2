export const median = (samples) => samples.toSorted((a, b) => a - b)[samples.length >> 1];

const rounded = (number) => Number(number.toPrecision(number < 10 ? 2 : 3)).toLocaleString('en-US');

/** The median, and in brackets the least and the greatest. */
export const summary = (samples, unit) =>
  `${rounded(median(samples))}${unit} (${rounded(Math.min(...samples))}–${rounded(Math.max(...samples))})`;
