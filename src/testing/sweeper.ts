// The program that removes a harness's processes and files after the test process has gone.
import { rmSync } from 'node:fs';
import { sweep } from './sweep.js';

const [mark, folder] = process.argv.slice(2) as [string, string];
void sweep(mark).then(() => rmSync(folder, { recursive: true, force: true }));
