// The network of the cluster environments.
import { execFileSync } from 'node:child_process';
import { remoteShell } from '../../scripts/stacks/environments.js';
import { stack } from './stack.js';

function checkNode(node) {
  // Outside a cluster the name could be an interface of the real machine.
  if (!stack.nodes.includes(node)) throw new Error(`${node} is not a node of the environment ${stack.name}`);
}

/** Silently drops all traffic to and from a node, as a dead switch port does. Returns the function that mends it. */
export function cutLink(node) {
  checkNode(node);
  execFileSync('ip', ['link', 'set', node, 'nomaster']);
  return () => void execFileSync('ip', ['link', 'set', node, 'master', 'switch']);
}

/** The command that runs `command`, an array of words, on a node. */
export function onNode(node, command) {
  checkNode(node);
  return [remoteShell, node, 'exec', ...command.map((word) => `'${word.replaceAll("'", `'\\''`)}'`)];
}
