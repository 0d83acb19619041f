/** Rules on calls of the project's own functions. */
import { field, findAll, nameOf, type Node } from '../../../analyzer/python/tree';
import { matchArguments } from '../model/arguments';
import { isCell } from '../model/classes';
import type { Call, Frame } from '../model/frame';
import { type Arguments, type FunctionValue, isVariable } from '../model/values';
import { fixedAfter20, report } from './report';

/** Whether a subclass, or code outside the class, may have put something else in the callee's place. */
function mayBeReplaced({ caller, callee, site }: Call): boolean {
  const { extended, foreignMembers } = caller.analysis.project;
  const mayBeSubclass = (self: FunctionValue['self']) =>
    self?.kind === 'instance' && !self.site && extended.has(nameOf(self.of.node));
  const attribute = field(site.children[0], 'attribute')?.name;
  if (mayBeSubclass(callee.self)) return true;
  return attribute !== undefined && (foreignMembers.has(attribute) || mayBeSubclass(caller.call?.callee.self));
}

/** Returns whether the call fits the function. */
export function checkSignature(call: Call, args: Arguments): boolean {
  const { caller, callee, site } = call;
  const { fault } = matchArguments(callee, args);
  if (!fault) return true;
  // A definition that is walked for its own sake has no call to blame.
  if (site.type === 'call' && !mayBeReplaced(call) && (caller.inGraph || !caller.treatment)) {
    report(caller, 'GS111', site, `\`${nameOf(callee.node)}\` ${fault}.`, { anywhere: !caller.treatment });
  }
  return false;
}

export function checkRecursion(call: Call, first: Call): void {
  let frame: Frame | undefined = call.caller;
  while (frame && !frame.branched && frame.call !== first) frame = frame.call?.caller;
  if (!frame || frame.branched || call.site.type !== 'call') return;
  const message = `\`${nameOf(call.callee.node)}\` calls itself on every path, so compiling it never ends. Add an exit.`;
  report(call.caller, 'GS131', call.site, message);
}

export function checkMethodKind(frame: Frame, site: Node, { role, owner, node }: FunctionValue): void {
  if (role !== 'classmethod' || !owner || !isCell(owner)) return;
  const message = `\`${nameOf(node)}\` is a class method of a Cell, which cannot be compiled. Make it a static or instance method.`;
  report(frame, 'GS114', site, message);
}

export function checkNestedCompilation(frame: Frame, site: Node): void {
  const message = 'This starts a compilation from a plain class that graph code calls. Put `@jit_class` on that class.';
  report(frame, 'GS124', site, message, { severity: fixedAfter20(frame) });
}

export function checkConstexprCall(frame: Frame, site: Node, callee: FunctionValue, args: Arguments): void {
  const body = field(callee.node, 'body');
  for (const [name, value] of matchArguments(callee, args).given) {
    // Asking only for a variable's type, or whether it is None, is a common and harmless use.
    const uses = isVariable(value) && value.kind === 'tensor' ? findAll(body, (node) => node.name === name) : [];
    if (!uses.some(({ parent }) => parent?.type === 'binary_operator')) continue;
    const isGuarded = uses.some(({ parent }) => parent?.type === 'comparison_operator');
    const stand = frame.release <= 200 ? '`None`' : 'zeros';
    const message = `\`${nameOf(callee.node)}\` runs while compiling, so it gets ${stand} for the variable \`${name}\`. Pass a constant.`;
    report(frame, 'GS128', site, message, { severity: frame.release <= 200 && !isGuarded ? 'error' : 'warning' });
  }
}
