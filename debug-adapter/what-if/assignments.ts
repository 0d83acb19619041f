/** The what-if values of one debug session. */
import path from 'node:path';
import { UserError } from '../../analyzer/common/errors';
import type { Frame } from '../../analyzer/replay/frame';
import { scopeOf } from '../../analyzer/replay/values';
import type { Scope } from '../../analyzer/tensor';
import { WhatIf, type AssignmentText } from '../../analyzer/what-if';
import type { SessionParts } from '../feature';
import type { Task } from '../tasks';
import '../../protocol/adapter/what-if';

/** A stop is before its line, but what that line is the first to assign can be set there too. */
export function assignmentScope(frame: Frame): Scope {
  const [before, after] = [scopeOf(frame, 'before'), scopeOf(frame, 'after')];
  const known = new Set(frame.visit?.before.names());
  return { names: () => after.names(), lookup: (name) => (known.has(name) ? before : after).lookup(name) };
}

export class Assignments {
  private whatIf?: WhatIf;
  private texts: string[] = [];

  constructor(private readonly session: SessionParts) {}

  /** Call this within a task. Gives the report, and the new value of what was set. `shown` rewords the assignment. */
  async assign(assignment: AssignmentText, scope: Scope, frame: Frame, task: Task, shown = (text: string) => text) {
    const { target, showRun, client } = this.session;
    const whatIf = this.engine();
    const script = frame.visit && path.dirname(frame.visit.location.file);
    const folders = [target.attributes.cwd, script, path.dirname(target.recorded.root)].flatMap((each) => each ?? []);
    const result = await whatIf.assign(assignment, { program: target.program, scope, folders, ...task });
    await showRun(whatIf.run);
    this.texts.push(shown(`${assignment.label ?? assignment.target} = ${assignment.value}`));
    client.emit('graphstep/whatIf', { assignments: this.texts });
    return result;
  }

  /** Call this within a task. Tells whether there was anything to clear. */
  async clear(): Promise<boolean> {
    const { target, showRun, client } = this.session;
    const isShown = target.program.run !== target.recorded;
    if (isShown) await showRun(target.recorded);
    this.whatIf?.clear();
    this.texts = [];
    client.emit('graphstep/whatIf', { assignments: [] });
    return isShown;
  }

  /** A restart opens the dump anew, and leaves the earlier assignments behind. */
  private engine(): WhatIf {
    const { recorded, attributes } = this.session.target;
    if (attributes.whatIf === false) {
      throw new UserError('What-if is off. It runs Python, so it needs a trusted workspace and no "whatIf": false.');
    }
    if (this.whatIf?.recorded !== recorded) {
      this.whatIf?.close();
      this.whatIf = new WhatIf(recorded, attributes.python || 'python');
      this.texts = [];
    }
    return this.whatIf;
  }
}

const bySession = new WeakMap<SessionParts, Assignments>();

export function assignmentsOf(session: SessionParts): Assignments {
  if (!bySession.has(session)) bySession.set(session, new Assignments(session));
  return bySession.get(session)!;
}
