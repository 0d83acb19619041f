/** Setting a value from the debug console, the Variables view or the Watch view. */
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import type { Frame } from '../../analyzer/replay/frame';
import type { Scope } from '../../analyzer/tensor';
import { splitAssignment, type AssignmentText } from '../../analyzer/what-if';
import type { Feature } from '../feature';
import { assignmentScope, assignmentsOf } from './assignments';
import { TASK_PROGRESS_ID } from './tasks';

/** Stands for a row that no expression reaches, such as an operator's output. */
const ROW = 'this_value';

export const whatIfFeature: Feature = (session) => {
  const assignments = assignmentsOf(session);
  const { tasks } = assignments;

  const assign = (assignment: AssignmentText, frame: Frame, scope: Scope = assignmentScope(frame)) =>
    tasks.run('What-if', (task) => assignments.assign(assignment, scope, frame, task));

  async function setInView(assignment: AssignmentText, frame: Frame, scope?: Scope) {
    const { lines, value } = await assign(assignment, frame, scope);
    session.client.print('console', lines.join('\n'));
    return { value };
  }

  function setVariable({ variablesReference, name, value }: Dap.SetVariableArguments) {
    const row = session.variables.locate(variablesReference, name);
    const frame = row.frame ?? session.frame();
    const scope = assignmentScope(frame);
    const root = row.path ?? ROW;
    const target = root + (row.indexes.length > 0 ? `[${row.indexes.join(', ')}]` : '');
    const lookup: Scope['lookup'] = (other) => (other === ROW ? row.value : scope.lookup(other));
    return setInView({ target, value, label: row.name }, frame, { ...scope, lookup });
  }

  return {
    capabilities: { supportsSetVariable: true, supportsSetExpression: true, supportsCancelRequest: true },
    intercept(frame, { expression }) {
      const assignment = splitAssignment(expression);
      return (
        assignment &&
        assign(assignment, frame).then(({ lines }) => ({ result: lines.join('\n'), variablesReference: 0 }))
      );
    },
    handlers: {
      setVariable,
      setExpression: ({ expression, value, frameId }: Dap.SetExpressionArguments) =>
        setInView({ target: expression.trim(), value }, session.frame(frameId)),
      'graphstep/clearWhatIf': async () => void (await tasks.run('What-if', () => assignments.clear())),
      cancel({ progressId }: Dap.CancelArguments) {
        if (progressId === TASK_PROGRESS_ID) tasks.cancel();
      },
    },
  };
};
