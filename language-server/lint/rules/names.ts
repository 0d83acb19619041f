/** The rule on names that nothing defines. */
import { isUndefined } from '../../../analyzer/python/names';
import { ancestor, type Node } from '../../../analyzer/python/tree';
import { isCell } from '../model/classes';
import { type Frame, SURELY } from '../model/frame';
import { report } from './report';

export function checkUndefinedName(frame: Frame, node: Node): void {
  const { file, inGraph, call } = frame;
  const self = call?.callee.self;
  // Plain Python fails only where it runs, and may catch the error.
  const runsInCell = self?.kind === 'instance' && isCell(self.of) && frame.totalReach.inferred === SURELY;
  if (!(inGraph || runsInCell) || !isUndefined(file, node)) return;
  if (frame.analysis.project.foreignMembers.has(node.name) || (!inGraph && ancestor(node, isTry))) return;
  const advice =
    node.name === 'torch' ? "Use MindSpore's counterpart, which `graphstep assess` names." : 'Define or import it.';
  report(frame, 'GS135', node, `\`${node.name}\` is not defined. ${advice}`, { whenParsed: true, anywhere: !inGraph });
}

const isTry = ({ type }: Node): boolean => type === 'try_statement';
