/** The stacks of a framework that records each node's own as Python makes it. */
import type { Span } from '../../../common/span';
import type { GraphNode } from '../../../run/graph';
import type { PythonFile } from '../../files/python-file';
import type { Operation } from '../../interpret/model';
import { argumentLeaves } from '../../interpret/values';
import { Evidence, Stacks } from '../evidence';

export class TrueStacks extends Stacks {
  readonly areTrue = true;
  readonly isUnshared = () => false;
  readonly isFromOldCompiler = () => false;
  readonly otherCallers = () => [];

  /** A statement of several lines may be recorded at any one of them. */
  protected linesOf(file: PythonFile, span: Span): Span {
    return file.statementAt(span.line)?.span ?? span;
  }

  protected weigh({ stacks: [stack = []] }: GraphNode, operation: Operation): Evidence {
    const frames = stack.filter((frame) => !frame.library);
    const at = frames.findIndex((frame) => this.isAt(frame, operation.site));
    const callsBack = operation.object ?? argumentLeaves(operation).some(({ kind }) => kind === 'function');
    return at < 0 || (at > 0 && !callsBack) ? Evidence.Elsewhere : this.ofCallers(frames.slice(at + 1), operation.site);
  }
}
