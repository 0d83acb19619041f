/** Says where a port lacks an operator that the reference has. No operator of the port's is at fault, so lines decide. */
import { isOperator } from '../../run/graph';
import type { Launch } from '../../run/run';
import type { OperatorLocation } from '../compare/types';
import type { Evidence, Findings } from './findings';
import type { Forward, Suspect } from './forward';
import { readersOf } from './operators';
import { isSameLine } from './places';

type Lack = NonNullable<Suspect['lacks']>;

/** For a value of the reference's, the operator whose result it took the place of. */
export function makerOf({ run, node }: Launch): Launch {
  const own = run.graph.eager?.replaced.find(([, given]) => given.node === node)?.[0];
  return own ? makerOf({ run, node: own.node }) : { run, node };
}

const replacementOf = ({ run, node }: Launch) => run.graph.eager?.replaced.find(([own]) => own.node === node)?.[1].node;

/** The step stands among the port's lines as it does among the reference's: with its operand's maker, with its reader, or between. */
function placeOf(
  { own, theirs }: Findings,
  maker: Launch,
  reader: Launch,
  step: Launch,
  { twin, next }: Lack,
): OperatorLocation {
  const line = theirs.of(step);
  const up = (theirs.visitAt(twin)?.depth ?? 0) - (theirs.visitAt(step)?.depth ?? 0);
  const [made, read] = [own.of(maker), own.of(reader)];
  const following = own.lineAfter(maker, up) ?? read;
  const same = [made, following].find(({ code }) => code !== undefined && code === line.code);
  if (same || !isOperator(maker.node)) return same ?? read;
  if (isSameLine(line, theirs.of(twin)))
    return [line, following].every(({ code }) => code?.startsWith('return')) ? following : made;
  return up < 0 || (next && isSameLine(line, theirs.of(next))) ? read : following;
}

export function blameMissingStep(
  forward: Forward,
  findings: Findings,
  suspect: Suspect,
  lack: Lack,
  evidence?: Evidence,
): void {
  const { run } = forward;
  const [step, value] = [suspect.counterpart!, { run, node: lack.from }];
  const given = replacementOf(value);
  // The gradients of all that the missing operator reads are not the reference's either.
  const read = new Set(step.node.operands.map(({ node }) => node));
  for (const { agrees, twin, value: one } of forward.standings.values())
    if (agrees && twin?.values.some(({ node }) => read.has(node))) findings.blamed.add(one.node);
  if (given) findings.blamed.add(given);

  const maker = makerOf(value);
  const reader = lack.from === suspect.culprit ? (readersOf(given ?? lack.from)[0] ?? maker.node) : suspect.culprit;
  const place = placeOf(findings, maker, { run, node: reader }, step, lack);
  const { type } = step.node;
  const words = (name: string, measures: string) =>
    place.code === findings.theirs.of(step).code
      ? `The ${type} of this line changes its operand in the reference, and not here${measures}. A Python value that it reads may differ.`
      : `The reference takes ${name} through ${type} before it goes on, and the port does not${measures}.`;
  findings.add({ launch: maker, place, counterpart: step, evidence, certain: true, words });
}
