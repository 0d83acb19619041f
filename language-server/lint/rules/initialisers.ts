/** The rule that a Cell's `__init__` runs that of `nn.Cell`, and does so before it stores layers. */
import { parametersOf } from '../../../analyzer/python/parameters';
import { field, findAll, nameOf, type Node } from '../../../analyzer/python/tree';
import { classMember, isCell, lineage } from '../model/classes';
import type { Frame } from '../model/frame';
import type { ClassValue, FunctionValue, Instance, Value } from '../model/values';
import { report } from './report';

const LAYER = /^mindspore\.(mint\.)?nn\.(.*\.)?[A-Z]\w*$/;
const OPERATOR = /^mindspore\.ops\.(.*\.)?[A-Z]\w*$/;
/** These classes of `nn` are not Cells. */
const METRIC =
  /\.(Loss|MAE|MSE|F1|Fbeta|Precision|Recall|Perplexity|ROC|Dice|\w*(Accuracy|Metric|Score|Matrix|Distance))$/;

const callsIn = (node: Node): Node[] => findAll(node, ({ type }) => type === 'call');
const methodName = (call: Node): string | undefined => field(call.children[0], 'attribute')?.name;
const isInitCall = (call: Node): boolean => methodName(call) === '__init__';
const isOnSuper = (call: Node): boolean => call.children[0]?.children[0]?.children[0]?.name === 'super';

/** The calls in an `__init__` that may lead to that of a base: directly, through a method, or by being given `self`. */
function initialisingCalls(type: ClassValue, init: FunctionValue): Node[] {
  const self = parametersOf(init.node)[0]?.name;
  const hasHelper = lineage(type).some(({ members }) =>
    [...members].some(
      ([name, member]) => name !== '__init__' && member.kind === 'function' && callsIn(member.node).some(isInitCall),
    ),
  );
  return callsIn(init.node).filter((call) => {
    const isGivenSelf = field(call, 'arguments')?.children.some(
      (given) => (field(given, 'value') ?? given).name === self,
    );
    return isInitCall(call) || (isGivenSelf && call.children[0]?.name !== 'super') || (hasHelper && methodName(call));
  });
}

/** The `__init__` at which the chain of `super().__init__()` calls ends before it reaches the framework. */
function brokenLink(type: ClassValue, after?: ClassValue): FunctionValue | undefined {
  const init = classMember(type, '__init__', after);
  if (init?.kind !== 'function') return undefined;
  const calls = initialisingCalls(type, init);
  if (calls.length === 0) return init;
  const isPlainSuper = (call: Node): boolean => {
    const [named] = field(call.children[0]?.children[0], 'arguments')?.children ?? [];
    return isInitCall(call) && isOnSuper(call) && (!named || named.name === nameOf(init.owner?.node ?? call));
  };
  // With several bases, the framework's may come before the next of the project's.
  const isChain = lineage(type).every(({ bases }) => bases.length === 1);
  return isChain && calls.every(isPlainSuper) ? brokenLink(type, init.owner) : undefined;
}

/** Checks a class that is instantiated, or that has no subclass which could make up for it. */
export function checkInitialised(frame: Frame, type: ClassValue): void {
  // Newer releases fail only once the Cell is called.
  const isUsed = frame.release <= 200 || classMember(type, 'construct');
  if (!isCell(type) || !isUsed || lineage(type).some(({ altered }) => altered)) return;
  const init = brokenLink(type);
  if (!init?.owner) return;
  const message = `\`${nameOf(init.owner.node)}.__init__\` never calls \`super().__init__()\`, so the Cell cannot be used. Call it first.`;
  report(frame, 'GS136', field(init.node, 'name') ?? init.node, message, { anywhere: true, file: init.scope.file });
}

/** Whether a Cell enters the value in one of the tables that its own `__init__` makes. */
function isRegistered(value: Value): boolean {
  if (value.kind === 'tensor') return value.parameter !== undefined;
  if (value.kind === 'instance') return isCell(value.of);
  if (value.kind === 'sequence') return value.type === 'CellList' || value.type === 'SequentialCell';
  return value.kind === 'made' && ((LAYER.test(value.by) && !METRIC.test(value.by)) || OPERATOR.test(value.by));
}

export function checkEarlyStore(frame: Frame, target: Node, cell: Instance, value: Value): void {
  const { callee, caller } = frame.call ?? {};
  // A subclass may have initialised the Cell before it called this.
  if (callee?.self !== cell || nameOf(callee.node) !== '__init__' || caller?.call?.callee.self === cell) return;
  if (!isRegistered(value) || (!cell.site && frame.analysis.project.extended.has(nameOf(cell.of.node)))) return;
  const [first] = initialisingCalls(cell.of, callee);
  if (!first || first.start < (target.parent ?? target).end) return;
  const message = `A Cell cannot take \`${frame.file.textOf(target)}\` before \`super().__init__()\` has run. Call that first.`;
  report(frame, 'GS136', target, message, { anywhere: true });
}
