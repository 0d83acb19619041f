/** Rules on how plain Python uses compiled code. */
import { ancestor, contains, isFunction, isLoop, type Node } from '../../../analyzer/python/tree';
import { type Event, type Frame, REACHED, type Treatment } from '../model/frame';
import { allArguments, argument, type Arguments, type Jit, Scope, type Value } from '../model/values';
import { report } from './report';

const TRAP = { anywhere: true, severity: 'warning' } as const;

/** Checks a call that starts a compilation, and keeps it for `checkStaleState`. */
export function checkEntry(frame: Frame, site: Node, target: Value, args: Arguments, treatment: Treatment): void {
  if (site.type !== 'call' || treatment.modeIsOpen) return;
  frame.events.push({ kind: 'call', node: site, target, treatment });
  const changes = allArguments(args).some((value) => value.kind === 'scalar' && value.counter && !value.variable);
  if (!changes || treatment.capture !== 'ast') return;
  const message = 'Each new value of the loop counter compiles this anew. Pass it as a Tensor or in `mutable()`.';
  report(frame, 'GS302', site, message, { anywhere: true, severity: 'info' });
}

function holds(target: Value, owner: Value, depth = 0): boolean {
  if (target === owner) return true;
  if (target.kind === 'function') return target.self !== undefined && holds(target.self, owner, depth);
  return (
    target.kind === 'instance' &&
    depth < 3 &&
    [...target.attributes.values()].some((inner) => holds(inner, owner, depth + 1))
  );
}

function isStale(frame: Frame, change: Exclude<Event, { kind: 'call' }>): boolean {
  const { owner, name, node } = change;
  if (!frame.analysis.baked.get(owner)?.has(name)) return false;
  const held = owner instanceof Scope ? owner.variables.get(name) : owner.attributes.get(name);
  if (change.kind === 'store' && held?.kind !== 'scalar' && !(owner instanceof Scope && held?.kind === 'tensor'))
    return false;
  const calls = frame.events.flatMap((event) => {
    if (event.kind !== 'call' || !(owner instanceof Scope || holds(event.target, owner))) return [];
    return change.kind === 'store' || (event.treatment.cause === '@jit' && frame.release >= 210) ? [event] : [];
  });
  const isSame = (a: Value, b: Value) =>
    a === b || (a.kind === 'function' && b.kind === 'function' && a.node === b.node);
  const loop = ancestor(node, (outer) => isLoop(outer) || isFunction(outer));
  return calls.some(({ node: call, target }) => {
    const isRemade = target.kind === 'instance' && target.site && loop && contains(loop, target.site);
    if (loop && isLoop(loop) && contains(loop, call) && !isRemade) return true;
    return (
      call.start < node.start && calls.some((later) => later.node.start > node.start && isSame(later.target, target))
    );
  });
}

/** Finds what a function changes between two calls of the same compiled code. */
export function checkStaleState(frame: Frame): void {
  if (!frame.events.some(({ kind }) => kind === 'call')) return;
  frame.reach = REACHED;
  for (const event of frame.events) {
    if (event.kind === 'call' || !isStale(frame, event)) continue;
    const advice = event.kind === 'store' ? 'Pass it as an argument, or keep it in a Parameter.' : 'Use `ops.assign`.';
    report(
      frame,
      'GS203',
      event.node,
      `The compiled graph keeps the \`${event.name}\` of its first call. ${advice}`,
      TRAP,
    );
  }
}

export function checkGradientPositions(frame: Frame, site: Node, positions: readonly number[], args: Arguments): void {
  const position = positions.find((i) => args.positional[i]?.kind === 'scalar' && !args.positional[i].variable);
  if (position === undefined) return;
  report(
    frame,
    'GS206',
    site,
    `Argument ${position} is not a tensor, so its gradient is left out and later ones move up.`,
    TRAP,
  );
}

export function checkIgnoredJit(frame: Frame, site: Node, jit: Jit | undefined): void {
  if (jit?.capture !== 'bytecode' || frame.release < 206) return;
  if (frame.treatment?.capture !== 'ast' && frame.analysis.assumptions.mode !== 'graph') return;
  const message = 'Bytecode capture has no effect in graph mode or under another compiled function.';
  report(frame, 'GS213', site, message, { anywhere: true, severity: 'info' });
}

export function checkExportInputs(frame: Frame, site: Node, args: Arguments): void {
  const position = args.positional.findIndex(
    (value, i) => i > 0 && value.kind === 'scalar' && !value.variable && value.type !== 'str' && value.type !== 'none',
  );
  if (position < 0) return;
  report(
    frame,
    'GS214',
    site,
    `Input ${position} is not a tensor, so it is baked in and the saved model does not take it.`,
    TRAP,
  );
}

export function checkBatch(frame: Frame, method: Node, args: Arguments): void {
  if (frame.analysis.assumptions.mode !== 'graph' || args.open || argument(args, 1, 'drop_remainder')) return;
  const message = 'A smaller last batch compiles the network again. Pass `drop_remainder=True`.';
  report(frame, 'GS303', method.children[1] ?? method, message, { anywhere: true, severity: 'hint' });
}
