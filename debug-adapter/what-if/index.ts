/** Setting a value from the debug console, the Variables view or the Watch view. */
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import type { Frame } from '../../analyzer/replay/frame';
import type { Scope } from '../../analyzer/tensor';
import { splitAssignment, type AssignmentText } from '../../analyzer/what-if';
import type { Feature } from '../feature';
import { assignmentScope, assignmentsOf } from './assignments';

/** Stands for a row that no expression reaches, such as an operator's output. */
const ROW = 'this_value';

export const whatIfFeature: Feature = (session) => {
  const assignments = assignmentsOf(session);
  const { tasks } = session;

  const assign = (
    assignment: AssignmentText,
    frame: Frame,
    signal: AbortSignal,
    scope: Scope = assignmentScope(frame),
  ) => tasks.run('What-if', signal, (task) => assignments.assign(assignment, scope, frame, task));

  async function setInView(assignment: AssignmentText, frame: Frame, signal: AbortSignal, scope?: Scope) {
    const { lines, value } = await assign(assignment, frame, signal, scope);
    session.client.print('console', lines.join('\n'));
    return { value };
  }

  function setVariable({ variablesReference, name, value }: Dap.SetVariableArguments, signal: AbortSignal) {
    const row = session.variables.locate(variablesReference, name);
    const frame = row.frame ?? session.frame();
    const scope = assignmentScope(frame);
    const root = row.path ?? ROW;
    const target = root + (row.indexes.length > 0 ? `[${row.indexes.join(', ')}]` : '');
    const lookup: Scope['lookup'] = (other) => (other === ROW ? row.value : scope.lookup(other));
    return setInView({ target, value, label: row.name }, frame, signal, { ...scope, lookup });
  }

  return {
    capabilities: { supportsSetVariable: true, supportsSetExpression: true },
    intercept(frame, { expression }, signal) {
      const assignment = splitAssignment(expression);
      return (
        assignment &&
        assign(assignment, frame, signal).then(({ lines }) => ({ result: lines.join('\n'), variablesReference: 0 }))
      );
    },
    handlers: {
      setVariable,
      setExpression: ({ expression, value, frameId }: Dap.SetExpressionArguments, signal: AbortSignal) =>
        setInView({ target: expression.trim(), value }, session.frame(frameId), signal),
      'graphstep/clearWhatIf': async (_, signal) =>
        void (await tasks.run('What-if', signal, () => assignments.clear())),
    },
  };
};
