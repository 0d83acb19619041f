/** Walks a file as Python would run it, and then every definition in it that the walk did not reach. */
import type { SourceFile } from '../../../analyzer/python/source-file';
import { field } from '../../../analyzer/python/tree';
import type { Workspace } from '../../workspace';
import type { Assumptions } from '../assumptions';
import { bound, classMember, isCell } from '../model/classes';
import { Analysis, type Frame } from '../model/frame';
import { ANY_ARGUMENTS, type ClassValue, type FunctionValue } from '../model/values';
import type { Project } from '../project';
import { checkClass } from '../rules/classes';
import { checkStaleState } from '../rules/outside';
import { callValue } from './calls';
import { evaluate } from './expressions';
import { instantiate } from './functions';
import { moduleFrame } from './modules';
import { walkBlock } from './statements';

function walkFunction(frame: Frame, callee: FunctionValue): void {
  const { compiled, results } = frame.analysis;
  const isDone = callee.jit ? compiled.has(callee.node) : results.has(callee.node);
  if (!isDone) callValue(frame, field(callee.node, 'name') ?? callee.node, callee, ANY_ARGUMENTS);
}

function walkClass(frame: Frame, type: ClassValue): void {
  const { analysis } = frame;
  checkClass(frame, type);
  const instance = instantiate(frame, type, ANY_ARGUMENTS);
  if (instance.kind !== 'instance') return;
  const construct = isCell(type) ? classMember(type, 'construct') : undefined;
  if (construct && !analysis.compiled.has(type.node)) {
    callValue(frame, field(type.node, 'name') ?? type.node, instance, ANY_ARGUMENTS);
    if (!analysis.compiled.has(type.node)) analysis.uncheckedCells++;
  }
  for (const member of type.members.values()) {
    const method = member.kind === 'function' ? bound({ ...member, owner: type }, instance) : member;
    if (method.kind === 'function') walkFunction(frame, method);
  }
}

export function analyse(file: SourceFile, workspace: Workspace, project: Project, assumptions: Assumptions): Analysis {
  const analysis = new Analysis(file, workspace, project, assumptions, { evaluate, walkBlock, callValue });
  const frame = moduleFrame(analysis, file);
  const { reach } = frame;
  walkBlock(frame, file.tree.root);
  checkStaleState(frame);
  frame.reach = reach;

  // Plain functions come first, since their calls tell what the compiled code is given. Walking adds definitions.
  const walked = new Set<FunctionValue | ClassValue>();
  const isMethod = ({ node }: FunctionValue) =>
    (node.parent?.type === 'block' ? node : node.parent)?.parent?.parent?.type === 'class_definition';
  const stages = [
    (value: FunctionValue | ClassValue) => value.kind === 'function' && !value.jit && !isMethod(value),
    (value: FunctionValue | ClassValue) => value.kind === 'class' || !isMethod(value),
  ];
  for (const isDue of stages) {
    for (const value of analysis.definitions.values()) {
      if (walked.has(value) || !isDue(value)) continue;
      walked.add(value);
      if (value.kind === 'class') walkClass(frame, value);
      else walkFunction(frame, value);
    }
  }
  return analysis;
}
