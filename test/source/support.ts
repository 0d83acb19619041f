import { openRun } from '../../analyzer/open';
import { openProgram, type Program, type Visit } from '../../analyzer/source';
import { elementCount, readElements, type Value } from '../../analyzer/tensor';
import { sampleFolder, unpackDump } from '../support/fixtures';

export const openFixture = (name: string, version: string, sourceRoot = sampleFolder(name)): Promise<Program> =>
  openProgram(openRun(unpackDump(name, version)), { sourceRoot });

/** The forward stops of the first dumped step. */
export function forwardVisits(program: Program): Visit[] {
  const [rank] = program.run.ranks;
  const moments = program.moments(rank.step(rank.stepNumbers()[0]));
  return moments.flatMap(({ pass, visit }) => (pass === 'forward' && visit ? [visit] : []));
}

/** Whether a value has the shape and sums that an eager run recorded. Absent when it is declined. */
export function agrees(value: Value | undefined, truth: { shape: number[]; sum: string; absSum: string }) {
  const reading = value?.kind === 'tensor' ? value.read() : undefined;
  if (!reading || reading.kind === 'missing' || reading.kind === 'summary') return undefined;
  const elements = [...readElements(reading, 0, elementCount(reading.shape))].map(Number);
  const close = (terms: number[], text: string): boolean =>
    Math.abs(terms.reduce((a, b) => a + b, 0) - Number(text)) <= 2e-3 * Number(truth.absSum) + 1e-6;
  return (
    String(reading.shape) === String(truth.shape) &&
    close(elements, truth.sum) &&
    close(elements.map(Math.abs), truth.absSum)
  );
}
