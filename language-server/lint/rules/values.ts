/** Rules on operators and plain values. */
import { ancestor, findAll, isFunction, isTarget, type Node } from '../../../analyzer/python/tree';
import type { Frame } from '../model/frame';
import { dtypeOf, type Value } from '../model/values';
import { fixedAfter20, isStrict, report } from './report';

export function checkIdentity(frame: Frame, node: Node, operator: string, left: Value, right: Value): void {
  const type =
    right.kind === 'scalar'
      ? right.type
      : dtypeOf(right)
        ? 'dtype'
        : right.kind === 'sequence'
          ? right.type
          : right.kind;
  const equals = operator === 'is' ? '==' : '!=';
  const advice = `Compare with \`${equals}\`.`;
  if (type === 'tensor') {
    if (left.kind !== 'tensor' && frame.release > 200) return;
    const fails = frame.release <= 200 || isStrict(frame);
    const message = fails
      ? '`is` cannot be compiled with a tensor on its right.'
      : 'In a graph, `is` between tensors is false even for the same tensor.';
    report(frame, 'GS107', node, message, { severity: fails ? 'error' : 'warning' });
    return;
  }
  const severity = /^(float|tuple)$/.test(type ?? '')
    ? 'error'
    : /^(int|str|dtype)$/.test(type ?? '') && fixedAfter20(frame);
  const edit = { start: node.children[0]!.end, end: node.children[1]!.start, text: ` ${equals} ` };
  const fix = left.kind === 'scalar' ? { title: `Use ${equals}`, edits: [edit] } : undefined;
  report(frame, 'GS107', node, `\`is\` cannot be compiled with a value of type ${type} on its right. ${advice}`, {
    severity,
    fix,
  });
}

export function checkInversion(frame: Frame, node: Node, operand: Value): void {
  if (operand.kind === 'tensor' && operand.dtype?.includes('int')) {
    const message =
      '`~` on an integer tensor is a logical not, and gives a bool tensor. Use `ops.invert` for its bits.';
    report(frame, 'GS205', node, message, { severity: 'warning' });
  } else if (operand.kind === 'scalar' && operand.type === 'int') {
    report(frame, 'GS205', node, '`~` on a Python integer cannot be compiled. Write `-n - 1`.', {
      severity: fixedAfter20(frame),
    });
  }
}

/** Making a generator into a list is harmless unless it is consumed twice. */
export function checkGeneratorReuse(frame: Frame, target: Node, value: Value): void {
  if (!frame.inGraph || value.kind !== 'sequence' || value.type !== 'generator') return;
  const uses = findAll(ancestor(target, isFunction), (node) => node.name === target.name && node.start > target.start);
  if (uses.length < 2 || uses.some(isTarget)) return;
  const message = `In a graph \`${target.name}\` is a list, so its second use sees the items again, unlike in Python. Write a list.`;
  report(frame, 'GS211', target, message, { severity: 'warning' });
}
