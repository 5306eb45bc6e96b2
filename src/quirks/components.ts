// libpmix fails to start, with a status that says nothing, if a variable leaves it no component for a job.
import { show } from '../base/show.js';

/** By each framework, the component that every libpmix has. */
const builtIn = { psec: 'native', gds: 'hash', ptl: undefined, bfrops: undefined };

/** Undefined if no variable can be at fault. */
export function explainComponents(): string | undefined {
  const suspects = Object.entries(builtIn).flatMap(([framework, component]) => {
    const [name, value] = [`PMIX_MCA_${framework}`, process.env[`PMIX_MCA_${framework}`]];
    if (!value || value === component) return [];
    const fix = component ? `Unset it, or set it to ${component}.` : 'Unset it.';
    return `${name} is ${show(value)}, which may name a component that this libpmix lacks or cannot use. ${fix}`;
  });
  return suspects.join(' ') || undefined;
}
