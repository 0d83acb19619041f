/** Data breakpoints. Their ids name what they watch, so that they hold in later sessions too. */
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { UserError } from '../../analyzer/common/errors';
import { Breakpoint } from '../../analyzer/replay/rules/breakpoint';
import { type DataSubject, dataTrigger } from '../../analyzer/replay/rules/data-trigger';
import { scopeOf } from '../../analyzer/replay/values';
import { isOperator } from '../../analyzer/run/graph';
import { originOf } from '../../analyzer/source';
import { evaluate, parseExpression } from '../../analyzer/tensor';
import type { Binder } from '../breakpoints';
import type { SessionParts } from '../feature';
import type { Located } from '../variables';

/** The first part is the version of the id's format. */
const idOf = (subject: DataSubject): string =>
  ['1', subject.kind, subject.name, ...(subject.kind === 'variable' ? [subject.function, subject.file] : [])].join(
    '\n',
  );

function subjectOfId(id: string): DataSubject {
  const [version, kind, name, inFunction, file] = id.split('\n');
  if (version === '1' && name) {
    if (kind === 'weight' || kind === 'node') return { kind, name };
    if (kind === 'variable' && inFunction && file) return { kind, name, function: inFunction, file };
  }
  throw new UserError('This data breakpoint was not set in a replay. Remove it, and set it again.');
}

/** A row of the Variables view, or else a variable, a weight's name or an expression that gives a weight. */
async function locate(session: SessionParts, args: Dap.DataBreakpointInfoArguments): Promise<Located> {
  const { variablesReference, frameId, name } = args;
  if (variablesReference) return session.variables.locate(variablesReference, name);
  const frame = session.frame(frameId);
  const local = frame.visit?.after.names().includes(name) ? frame.visit.after.lookup(name) : undefined;
  if (local) return { name, path: name, value: local, frame, indexes: [] };
  const weight = session.target.program.weights(frame.position.moment.run).lookup(name);
  const value = weight ?? (await evaluate(parseExpression(name), scopeOf(frame, 'before')));
  return { name, value, frame, indexes: [] };
}

function subjectOf({ name, path, value, frame, indexes }: Located): DataSubject {
  if (indexes.length > 0) throw new UserError(`Set it on ${name} itself, with a condition for the elements.`);
  const node = originOf(value)?.port.node;
  const visit = frame?.visit;
  // A row of the Parameters scope has no path, and may have the name of a local variable.
  if (visit?.after.names().includes(name) && (path !== undefined || node?.kind !== 'weight')) {
    return { kind: 'variable', name, function: visit.functionName, file: (visit.ranAt ?? visit.location).file };
  }
  if (node?.kind === 'weight') return { kind: 'weight', name: node.name };
  if (node && isOperator(node)) return { kind: 'node', name: node.name };
  throw new UserError(`${name} is not a variable, a parameter or the result of an operator.`);
}

export async function dataBreakpointInfo(
  session: SessionParts,
  args: Dap.DataBreakpointInfoArguments,
): Promise<Dap.DataBreakpointInfoResponse['body']> {
  try {
    const subject = subjectOf(await locate(session, args));
    return {
      dataId: idOf(subject),
      description: subject.kind === 'variable' ? `${subject.name} in ${subject.function}` : subject.name,
      accessTypes: subject.kind === 'weight' ? ['write', 'read', 'readWrite'] : ['write'],
      canPersist: true,
    };
  } catch (error) {
    if (error instanceof UserError) return { dataId: null, description: error.message };
    throw error;
  }
}

export const bindData: Binder<Dap.DataBreakpoint> = (program, request) => {
  const { dataId, accessType = 'write', condition } = request;
  const trigger = dataTrigger(program, subjectOfId(dataId), accessType, Boolean(condition?.trim()));
  return { rule: new Breakpoint(program, trigger, request) };
};
