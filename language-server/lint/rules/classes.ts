/** Rules on classes and their instances. */
import { parametersOf } from '../../../analyzer/python/parameters';
import { field, findAll, nameOf, type Node } from '../../../analyzer/python/tree';
import { classMember, derivesFrom, isCell, isFullyKnown, isJitClass, isLazyInline, isPlain } from '../model/classes';
import type { Frame } from '../model/frame';
import { allArguments, type Arguments, type ClassValue, isVariable, type Sequence, type Value } from '../model/values';
import { checkInitialised } from './initialisers';
import { isStrict, report } from './report';

const MANY_BLOCKS = 8;
const anywhere = true;

function checkBprop(frame: Frame, type: ClassValue): void {
  const [construct, bprop] = [classMember(type, 'construct'), type.members.get('bprop')];
  if (construct?.kind !== 'function' || bprop?.kind !== 'function' || bprop.scope.file !== frame.file) return;
  const [inputs, given] = [parametersOf(construct.node), parametersOf(bprop.node)];
  if (construct.role || bprop.role || [...inputs, ...given].some(({ optional }) => optional)) return;
  if (given.length === inputs.length + 2) return;
  const message = `\`bprop\` must take the inputs of \`construct\`, then its output and that output's gradient: ${inputs.length + 1} parameters after \`self\`, not ${given.length - 1}.`;
  report(frame, 'GS112', field(bprop.node, 'name') ?? bprop.node, message, { anywhere });
}

export function checkClass(frame: Frame, type: ClassValue): void {
  const [construct, init] = [type.members.get('construct'), type.members.get('__init__')];
  const isOwn = (member: Value | undefined) =>
    member?.kind === 'function' && member.scope.file === frame.file && !member.role;
  if (isCell(type)) checkBprop(frame, type);
  if (!frame.analysis.project.extended.has(nameOf(type.node))) checkInitialised(frame, type);
  if (isCell(type) && construct?.kind === 'function' && isOwn(construct)) {
    const [first] = parametersOf(construct.node);
    const usesSelf =
      !construct.scope.holder('self') && findAll(construct.node, ({ name }) => name === 'self').length > 0;
    if (!first || (first.name !== 'self' && usesSelf)) {
      report(frame, 'GS111', field(construct.node, 'name')!, '`construct` needs `self` as its first parameter.', {
        anywhere,
      });
    }
  }
  if (init?.kind === 'function' && isOwn(init) && derivesFrom(type, /^mindspore\.dataset\.(.*\.)?Sampler$/)) {
    const message = 'A sampler must call `super().__init__()`, or the dataset finds no `child_sampler` on it.';
    const severity = !/\.__init__\(|child_sampler/.test(frame.file.textOf(init.node)) && 'warning';
    report(frame, 'GS402', field(init.node, 'name')!, message, { anywhere, severity });
  }
}

export function checkJitClass(frame: Frame, site: Node, type: ClassValue): void {
  if (isCell(type)) report(frame, 'GS123', site, '`@jit_class` cannot be used on a Cell. Remove it.', { anywhere });
}

export function checkMissingCall(frame: Frame, site: Node, type: ClassValue): void {
  if (!isJitClass(type) || !isFullyKnown(type)) return;
  report(frame, 'GS123', site, `\`${nameOf(type.node)}\` has no \`__call__\`, so its instances cannot be called.`);
}

export function checkCreation(frame: Frame, site: Node, type: ClassValue, args: Arguments): void {
  const name = `\`${nameOf(type.node)}\``;
  const takesVariable = allArguments(args).some(isVariable);
  if (isJitClass(type) && takesVariable) {
    report(frame, 'GS123', site, `${name} is built while compiling, so its arguments must be constants.`);
  } else if (isPlain(type) && (frame.release <= 200 || (takesVariable && isStrict(frame)))) {
    report(frame, 'GS122', site, `Graph code cannot make this instance of the plain class ${name}. Make it outside.`);
  } else if (isPlain(type) && takesVariable) {
    report(frame, 'GS301', site, `Python makes this ${name} on every step, which is slow and cannot be exported.`, {
      severity: 'info',
    });
  } else if (isCell(type) && frame.release < 200 && args.keywords.size > 0) {
    report(frame, 'GS129', site, 'Before 2.0, graph code may not build a Cell with keywords. Build it in `__init__`.', {
      severity: 'warning',
    });
  }
  const repeats = frame.loops.some((turns) => turns !== undefined && turns >= MANY_BLOCKS);
  if (
    repeats &&
    isCell(type) &&
    !isLazyInline(type) &&
    frame.release > 200 &&
    frame.analysis.assumptions.mode === 'graph'
  ) {
    const message = `Each ${name} is compiled anew. With \`@lazy_inline\` on its \`__init__\`, equal ones share a graph.`;
    report(frame, 'GS306', site, message, { anywhere, severity: 'hint' });
  }
}

export function checkContextManager(frame: Frame, node: Node, manager: Value): void {
  const isRefused =
    manager.kind === 'made' &&
    (manager.by === 'builtins.open' || (manager.by === 'mindspore._no_grad' && frame.release >= 210));
  if (!isRefused && !(manager.kind === 'instance' && isPlain(manager.of))) return;
  report(
    frame,
    'GS125',
    node,
    'In graph code, `with` takes only a Cell or an instance of a `@jit_class`. Move it to the caller.',
  );
}

export function checkParameterNames(frame: Frame, site: Node, held: Value): void {
  if (held.kind !== 'sequence' || !held.exact || held.type === 'dict') return;
  const names = [...new Set(held.items)].flatMap((item) => (item.kind === 'tensor' && item.parameter?.name) || []);
  const repeated = names.find((name, i) => names.indexOf(name) !== i);
  if (repeated)
    report(frame, 'GS126', site, `Two of these Parameters are named "${repeated}". Give each its own name.`, {
      anywhere,
    });
}

export function checkCellIndex(frame: Frame, node: Node, cells: Sequence, index: Value): void {
  const holdsCells =
    cells.type === 'CellList' ||
    (cells.items.length > 0 && cells.items.every((item) => item.kind === 'instance' && isCell(item.of)));
  if (!holdsCells || index.kind !== 'tensor' || !index.variable || !index.dtype || index.dtype === 'int32') return;
  report(frame, 'GS130', node, `A tensor that picks a Cell must be int32, and this one is ${index.dtype}. Cast it.`);
}
