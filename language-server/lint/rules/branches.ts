/** Rules on conditions, loops and the values that meet after them. */
import { field, type Node } from '../../../analyzer/python/tree';
import { type Frame, REACHED } from '../model/frame';
import type { Flawed, Scope, Value } from '../model/values';
import { isStrict, report } from './report';

const LONG_LOOP = 100;

export function checkCondition(frame: Frame, node: Node, value: Value, variable: boolean): void {
  if (value.kind === 'tensor' && value.many) {
    report(frame, 'GS118', node, 'A tensor of several elements is neither true nor false. Use `.any()` or `.all()`.');
  } else if (variable && frame.treatment?.capture === 'trace') {
    const message =
      'Tracing records the arm that the first call takes, and every later call repeats it. Use `ops.where`.';
    report(frame, 'GS209', node, message, { severity: 'warning' });
  } else if (variable && frame.loops.length > 0 && node.parent?.type !== 'while_statement') {
    const message =
      'A condition on tensor data adds subgraphs on every turn. If both arms are cheap, use `ops.select`.';
    report(frame, 'GS305', node, message, { severity: 'hint' });
  }
}

function kindOf(frame: Frame, value: Value): string | undefined {
  if (value.kind === 'tensor') return 'a tensor';
  if (value.kind === 'sequence') return value.type === 'tuple' ? 'a tuple' : undefined;
  if (value.kind !== 'scalar') return undefined;
  if (value.type === 'none') return frame.release <= 200 || isStrict(frame) ? '`None`' : undefined;
  return value.type === 'int' || value.type === 'float' ? 'a number' : undefined;
}

/** How two values differ so that the compiler cannot give them one type, if they do. */
export function mismatch(frame: Frame, a: Value, b: Value): string | undefined {
  if (a.kind === 'tensor' && b.kind === 'tensor') {
    if (a.dtype && b.dtype && a.dtype !== b.dtype) return `${a.dtype} and ${b.dtype}`;
    const sizesDiffer = a.many !== undefined && b.many !== undefined && a.many !== b.many;
    return frame.release < 200 && sizesDiffer ? 'tensors of different shapes' : undefined;
  }
  const [first, second] = [kindOf(frame, a), kindOf(frame, b)];
  const hasTensor = a.kind === 'tensor' || b.kind === 'tensor';
  return hasTensor && first && second ? `${first} and ${second}` : undefined;
}

const AGREE = 'A condition on tensor data needs one type from both arms.';

export function checkJoin(frame: Frame, node: Node, a: Value, b: Value): void {
  const clash = mismatch(frame, a, b);
  if (clash) report(frame, 'GS117', node, `The arms give ${clash}. ${AGREE}`);
}

export function checkReturns(frame: Frame, isEntry: boolean): void {
  if (!frame.inGraph) return;
  const sure = frame.returns.filter((exit) => exit.sure && exit.underVariable);
  // The end of the function may be reached less surely than these statements were.
  frame.reach = REACHED;
  if (sure[0]) for (const { node, value } of sure.slice(1)) checkJoin(frame, node, sure[0].value, value);
  for (const { node, value } of isEntry ? frame.returns : []) {
    if (value.kind !== 'sequence' || (value.type !== 'dict' && value.type !== 'list')) continue;
    if (frame.release >= 200 && !(value.type === 'dict' && frame.release > 200 && isStrict(frame))) continue;
    report(frame, 'GS208', node, `The caller gets this ${value.type} as a tuple of its values.`, {
      severity: 'warning',
    });
  }
}

const ADVICE = {
  GS115: 'The compiler needs it on every path, even if the condition is constant. Assign it before the `if`.',
  GS116: 'The compiler does not keep it after the loop. Assign it before the loop.',
  GS117: AGREE,
};

export function checkFlawedRead(frame: Frame, node: Node, { code, reason, doubtful }: Flawed, holder: Scope): void {
  // The compiler falls back on an outer name, and a closure may run after a later assignment.
  const isOwn = !frame.call || frame.call.callee.scope.holder(node.name) === undefined;
  const mayBeOuter = holder.globals().wildcards.length > 0 || BUILT_IN.test(node.name);
  if (!isOwn || (code !== 'GS117' && mayBeOuter)) return;
  report(frame, code, node, `${reason}. ${ADVICE[code]}`, {
    whenParsed: code !== 'GS117',
    severity: doubtful ? 'warning' : 'error',
  });
}

const BUILT_IN =
  /^(abs|all|any|bin|dict|dir|filter|format|hash|id|input|iter|len|list|map|max|min|next|pow|range|round|set|slice|sum|type|vars|zip)$/;

export function checkRaise(frame: Frame, node: Node, exception: Value): void {
  const given = exception.kind === 'made' ? exception.args.positional : [];
  if (given.some((value) => value.kind === 'sequence' && value.type === 'dict')) {
    report(frame, 'GS133', node, 'An exception in graph code cannot take a dict. Pass a string.');
  } else if (frame.release <= 200 && frame.underVariable && frame.returns.length === 0) {
    report(frame, 'GS133', node, 'Up to 2.0, a `raise` under a condition on tensor data fails to compile.');
  }
}

export function checkUnrolling(frame: Frame, loop: Node, source: Value, turns: number | undefined): void {
  const isLong = turns !== undefined && turns >= LONG_LOOP;
  if (!isLong && source.kind !== 'tensor') return;
  const copies = isLong ? `${turns} times` : 'for each row of the tensor';
  const message = `The compiler copies this loop's body ${copies}, which is slow. Use tensor operations or \`vmap\`.`;
  report(frame, 'GS304', field(loop, 'right') ?? loop, message, { severity: 'info' });
}
