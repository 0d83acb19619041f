/** Rules on reading and assigning attributes. */
import { contains, findAll, isTarget, nameOf, type Node } from '../../../analyzer/python/tree';
import { instanceMember, isCell, isFullyKnown, isLazyInline, isPlain, lineage, storesOf } from '../model/classes';
import type { Frame } from '../model/frame';
import type { Instance, Value } from '../model/values';
import { checkParameterNames } from './classes';
import { checkEarlyStore } from './initialisers';
import { isStrict, report } from './report';
import cellMembers from './cell-members.json';

const CELL_MEMBERS = new Set(cellMembers.names);
const DYNAMIC_MEMBERS = /setattr|__dict__|__getattr|vars\(|_to_cell|register_buffer|\._cells|\._params/;

export function checkPlainAttribute(frame: Frame, node: Node, { of: type }: Instance): void {
  if (frame.release > 200 || node.parent?.type !== 'binary_operator' || !isPlain(type)) return;
  if (node.children[0]?.children[0]?.name !== 'self') return;
  const message = `Up to 2.0, graph code cannot compute with an attribute of the plain class \`${nameOf(type.node)}\`. Add \`@jit_class\`.`;
  report(frame, 'GS122', node, message);
}

export function checkUndefinedMember(frame: Frame, node: Node, instance: Instance, name: string): void {
  const { of: type, site } = instance;
  const { extended, foreignMembers } = frame.analysis.project;
  if (!frame.inGraph || CELL_MEMBERS.has(name) || name.startsWith('__') || foreignMembers.has(name)) return;
  if (!isCell(type) || !isFullyKnown(type) || (!site && extended.has(nameOf(type.node)))) return;
  if (lineage(type).some((owner) => DYNAMIC_MEMBERS.test(owner.file.textOf(owner.node)))) return;
  const isStore = (other: Node) => other.type === 'attribute' && other.children[1]?.name === name && isTarget(other);
  if (findAll(frame.call?.callee.node, isStore).length > 0) return;
  const outcome = frame.release < 200 ? 'it reads as `None`' : 'compiling fails';
  const message = `\`${nameOf(type.node)}\` never sets \`${name}\`, so ${outcome}. Set it in \`__init__\`.`;
  report(frame, 'GS113', node, message, { severity: frame.release < 200 ? 'warning' : 'error' });
}

export function checkMemberStore(frame: Frame, target: Node, owner: Value, value: Value): void {
  const [object] = target.children;
  if (!frame.treatment && owner.kind === 'instance' && isCell(owner.of)) {
    checkParameterNames(frame, target, value);
    checkEarlyStore(frame, target, owner, value);
    const message =
      'Cells under `@lazy_inline` that were built alike share one graph, which ignores this. Pass it to the constructor.';
    report(frame, 'GS212', target, message, {
      anywhere: true,
      severity: object?.name !== 'self' && value.kind === 'scalar' && isLazyInline(owner.of) && 'warning',
    });
  }
  if (frame.inGraph) checkGraphStore(frame, target, owner);
}

function checkGraphStore(frame: Frame, target: Node, owner: Value): void {
  const [object, { name } = { name: '' }] = target.children;
  const isNoParameter = owner.kind === 'instance' && holdsNoParameter(frame, owner, name);
  const text = `\`${frame.file.textOf(target)}\``;
  if (frame.release <= 200 && object?.name !== 'self') {
    report(frame, 'GS119', target, `Up to 2.0, graph code cannot assign ${text}, an attribute of another object.`, {
      whenParsed: true,
    });
  } else if (isNoParameter && (frame.release <= 200 || isStrict(frame))) {
    report(
      frame,
      'GS119',
      target,
      `Graph code cannot assign ${text}, which is not a Parameter. Use a local or a Parameter.`,
    );
  } else if (isNoParameter) {
    report(
      frame,
      'GS301',
      target,
      `Python assigns ${text} on every step, which is slow and cannot be exported. Use a Parameter.`,
      { severity: 'info' },
    );
  }
}

function holdsNoParameter(frame: Frame, owner: Instance, name: string): boolean {
  const held = isFullyKnown(owner.of) ? instanceMember(owner, name) : undefined;
  if (held?.kind === 'unknown') return isOnlySetHere(frame, owner, name);
  return held?.kind === 'scalar' || held?.kind === 'sequence' || (held?.kind === 'tensor' && !held.parameter);
}

/** Whether nothing but the current function sets the attribute. */
function isOnlySetHere(frame: Frame, { of: type, site, attributes }: Instance, name: string): boolean {
  const { extended, foreignMembers } = frame.analysis.project;
  if (attributes.has(name) || foreignMembers.has(name) || (!site && extended.has(nameOf(type.node)))) return false;
  return storesOf(type, name).every((store) => frame.call && contains(frame.call.callee.node, store));
}
