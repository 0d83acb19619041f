/** SYNTHETIC dumps, for scale only: a real dump whose steps are repeated. No framework ran that many steps. */
import fs from 'node:fs';
import path from 'node:path';
import { unpackDump } from './fixtures';

const TIMESTAMP = /\d+(?=\.(?:input|output)\.\d+\.)/;
const MICROSECONDS_PER_ROUND = 3_600_000_000;

/** Repeats the steps of a fixture with one rank and one graph until the dump has at least `minFiles` tensor files. */
export function repeatSteps(name: string, version: string, minFiles: number) {
  const dump = unpackDump(name, version);
  const graph = path.join(dump, 'rank_0', 'Net', '0');
  const realSteps = fs.readdirSync(graph).map((_, step) => fs.readdirSync(path.join(graph, `${step}`)));
  let steps = realSteps.length;
  let files = realSteps.flat().length;
  for (; files < minFiles; steps++) {
    const original = steps % realSteps.length;
    const delay = Math.floor(steps / realSteps.length) * MICROSECONDS_PER_ROUND;
    fs.mkdirSync(path.join(graph, `${steps}`));
    for (const file of realSteps[original]!) {
      const later = file.replace(TIMESTAMP, (time) => `${Number(time) + delay}`);
      fs.linkSync(path.join(graph, `${original}`, file), path.join(graph, `${steps}`, later));
      files++;
    }
  }
  return { dump, steps, files };
}
