/** Calls, and the points at which plain Python becomes graph code. */
import type { Node } from '../../../analyzer/python/tree';
import { bound, classMember, derivesFrom, instanceMember, isCell, isJitClass } from '../model/classes';
import { type Frame, MAYBE, PERHAPS_INFERRED, SURELY, type Treatment, type Wish } from '../model/frame';
import {
  ANY_ARGUMENTS,
  type Arguments,
  type FunctionValue,
  type Instance,
  type Jit,
  positionalArguments,
  UNKNOWN,
  type Value,
  type ValueOf,
} from '../model/values';
import { checkConstexprCall, checkMethodKind, checkNestedCompilation } from '../rules/calls';
import { checkCreation, checkMissingCall } from '../rules/classes';
import { checkInitialised } from '../rules/initialisers';
import { checkEntry, checkGradientPositions, checkIgnoredJit } from '../rules/outside';
import { instantiate, invoke } from './functions';
import { callExternal, callMade } from './library';

/** The treatment that starts when plain Python calls this, if any does. */
function startedBy(frame: Frame, jit: Jit | undefined, isCellCall: boolean, wish: Wish): Treatment | undefined {
  const { mode, level, compiles, version } = frame.analysis.assumptions;
  const { differentiated } = wish;
  if (!compiles) return undefined;
  if (wish.cause === 'export') return { capture: 'ast', level: 'strict', cause: 'export' };
  if (jit) return { capture: jit.capture, level: jit.level ?? wish.level ?? level, cause: '@jit', differentiated };
  if (mode === 'pynative' || !(isCellCall || differentiated)) return undefined;
  // `grad` is itself under a bare `@jit`, which from 2.6 means LAX.
  const own = differentiated && version.release >= 206 ? 'lax' : (wish.level ?? level);
  return { capture: 'ast', level: own, cause: 'graph mode', modeIsOpen: mode === 'either', differentiated };
}

/** The treatment of a function that graph code calls. */
function inheritedBy(frame: Frame, callee: FunctionValue, outer: Treatment, wish: Wish): Treatment {
  const type = callee.self?.kind === 'instance' ? callee.self.of : undefined;
  if (outer.capture === 'trace') return outer;
  if (callee.role === 'constexpr') return { ...outer, capture: 'constexpr' };
  if (type && !isCell(type) && !isJitClass(type)) return { ...outer, capture: 'interpreted' };
  return frame.inGraph && wish.differentiated ? { ...outer, differentiated: true } : outer;
}

/** Checks a call for the way in which its callee is run, and gives that way. */
function treatmentOf(frame: Frame, site: Node, callee: FunctionValue, args: Arguments, wish: Wish, cell?: Instance) {
  const outer = frame.treatment;
  const jit = wish.jit ?? callee.jit;
  checkIgnoredJit(frame, site, jit);
  if (outer && frame.inGraph) {
    const inherited = inheritedBy(frame, callee, outer, wish);
    checkMethodKind(frame, site, callee);
    if (callee.role === 'constexpr') checkConstexprCall(frame, site, callee, args);
    if (inherited.capture === 'interpreted' && jit) checkNestedCompilation(frame, site);
    return inherited;
  }
  const started = startedBy(frame, jit, cell !== undefined, wish);
  if (started && outer?.capture === 'interpreted') checkNestedCompilation(frame, site);
  if (started && !outer) checkEntry(frame, site, cell ?? callee, args, started);
  return outer ?? started;
}

function callFunction(frame: Frame, site: Node, callee: FunctionValue, args: Arguments, wish: Wish, cell?: Instance) {
  const treatment = treatmentOf(frame, site, callee, args, wish, cell);
  if (cell && treatment && frame.totalReach.inferred === SURELY) frame.analysis.compiled.add(cell.of.node);
  const result = invoke(frame, site, callee, args, treatment);
  if (cell && treatment?.differentiated) compileBprop(frame, site, cell, treatment);
  // Types change on the way out of a compilation, and a constexpr's arguments are not what it is given.
  return treatment?.capture === frame.treatment?.capture ? result : UNKNOWN;
}

function compileBprop(frame: Frame, site: Node, cell: Instance, treatment: Treatment): void {
  const bprop = instanceMember(cell, 'bprop');
  if (bprop?.kind === 'function') invoke(frame, site, bprop, ANY_ARGUMENTS, { ...treatment, differentiated: false });
}

function callInstance(frame: Frame, site: Node, instance: Instance, args: Arguments, wish: Wish): Value {
  // The compiler takes an operator as one node, whatever its `__call__` does in plain Python.
  if (frame.inGraph && derivesFrom(instance.of, /^mindspore\.ops\./)) return UNKNOWN;
  const custom = classMember(instance.of, '__call__');
  if (!isCell(instance.of) || (custom && !frame.inGraph)) {
    if (!custom) checkMissingCall(frame, site, instance.of);
    return custom ? callValue(frame, site, bound(custom, instance), args) : UNKNOWN;
  }
  const construct = instance.attributes.get('construct') ?? classMember(instance.of, 'construct') ?? UNKNOWN;
  const method = bound(construct, instance);
  if (method.kind !== 'function') return UNKNOWN;
  return callFunction(frame, site, method, args, { level: instance.level, ...wish }, instance);
}

function callWrapped(frame: Frame, site: Node, callee: ValueOf<'wrapped'>, args: Arguments, wish: Wish): Value {
  const { inner, jit, gradientOf } = callee;
  if (jit) return callValue(frame, site, inner, args, { ...wish, jit });
  if (gradientOf) checkGradientPositions(frame, site, gradientOf, args);
  callValue(
    frame,
    site,
    inner,
    gradientOf ? args : ANY_ARGUMENTS,
    gradientOf ? { ...wish, differentiated: true } : wish,
  );
  return UNKNOWN;
}

export function callValue(frame: Frame, site: Node, callee: Value, args: Arguments, wish: Wish = {}): Value {
  switch (callee.kind) {
    case 'function':
      return callFunction(frame, site, callee, args, wish);
    case 'instance':
      return callInstance(frame, site, callee, args, wish);
    case 'class':
      checkCreation(frame, site, callee, args);
      checkInitialised(frame, callee);
      return instantiate(frame, callee, args, site);
    case 'wrapped':
      return callWrapped(frame, site, callee, args, wish);
    case 'external':
      return callExternal(frame, site, callee.name, args);
    case 'made':
      return callMade(frame, site, callee, args, wish);
    case 'sequence':
      if (callee.type !== 'SequentialCell') return UNKNOWN;
      for (const [i, item] of callee.items.entries()) {
        // A cell that may not be in the sequence cannot be blamed for the arguments that it takes.
        const given = !callee.exact ? ANY_ARGUMENTS : i === 0 ? args : positionalArguments(UNKNOWN);
        callValue(frame, site, item, given, wish);
      }
      return UNKNOWN;
    case 'choice':
      frame.within({ ...PERHAPS_INFERRED, parsed: MAYBE }, () => {
        // Which arguments go with which option is not known.
        for (const option of callee.options) callValue(frame, site, option, ANY_ARGUMENTS, wish);
      });
      return UNKNOWN;
    default:
      return UNKNOWN;
  }
}
