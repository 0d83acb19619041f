/** The weights of a step, to set beside a checkpoint's. */
import type { Step } from '../../../run/run';
import { type Weights, wholeWeight } from '../../../run/weights';
import { initialSubject, weightsIn } from '../../subjects';

/** A checkpoint need not hold the optimizer's state, so that is left out unless the checkpoint `has` it. */
export function weightsOfStep(step: Step, when: 'before' | 'after', has: (name: string) => boolean): Weights {
  const nodes = step.calls.flatMap(({ runs }) => runs).flatMap(({ graph }) => graph.nodes);
  const isModels = new Set(
    nodes.flatMap(({ kind, name, consumers }) =>
      kind === 'weight' && consumers.some(({ pass }) => pass === 'forward') ? name : [],
    ),
  );
  return new Map(
    weightsIn(step).flatMap((subject) => {
      const { name } = subject.port.node;
      if (!isModels.has(name) && !has(name)) return [];
      return [[name, wholeWeight((when === 'after' ? subject : initialSubject(subject)).current())] as const];
    }),
  );
}
