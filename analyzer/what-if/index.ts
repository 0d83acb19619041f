/** What-if: sets a value in a recorded step, and has the real framework run the operators downstream again. */
import { ensure } from '../common/collections';
import type { Run, Step } from '../run/run';
import type { Program } from '../source';
import { parseExpression, type Scope } from '../tensor';
import { parseValue, type AssignmentText } from './assignment';
import { findTarget, makeEdit, type Edit } from './edit';
import { overlay, type ChangedStep } from './overlay';
import { Propagation, type Engine } from './propagation';
import { describeTarget, report } from './report';
import { Rerunner } from './rerun';
import { Runner } from './runner';
import { StepFlow } from './step-flow';

export { splitAssignment, type AssignmentText } from './assignment';

export interface AssignOptions {
  /** The program over the run that `WhatIf.run` gives, and a scope of it. */
  readonly program: Program;
  readonly scope: Scope;
  /** Where to look for a .npy file with a relative path, in order. */
  readonly folders: readonly string[];
  readonly signal?: AbortSignal;
  readonly onProgress?: (fraction: number) => void;
}

interface Scenario {
  readonly engine: Engine;
  edits: readonly Edit[];
  changed?: ChangedStep;
}

/** The assignments made in one recorded run. Call one method at a time. */
export class WhatIf {
  private readonly runner: Runner;
  private readonly scenarios = new Map<string, Scenario>();
  private current: Run;

  /** `python` must come from the user, and never from the dump. */
  constructor(
    readonly recorded: Run,
    python: string,
  ) {
    this.runner = new Runner(python, recorded.framework);
    this.current = recorded;
  }

  /** The recorded run with every assignment so far. Each assignment gives a new one. */
  get run(): Run {
    return this.current;
  }

  /** Gives the lines of a report, and a description of the new value of the whole tensor. On failure, the earlier assignments stay as they were. */
  async assign(assignment: AssignmentText, options: AssignOptions): Promise<{ lines: string[]; value: string }> {
    const { program, scope, folders, signal, onProgress } = options;
    const value = parseValue(assignment.value);
    const { root } = parseExpression(assignment.target);
    const target = await findTarget(root, scope, assignment.label);
    await this.runner.start();
    const scenario = this.scenarioOf(target.origin.run.call.step);
    const { engine } = scenario;
    const edit = await makeEdit(target, value, { ...engine, scope, folders });
    const edits = [...scenario.edits, edit];
    const outcome = await new Propagation(engine, edits).compute((fraction) => {
      signal?.throwIfAborted();
      onProgress?.(fraction);
    });
    const changed = { flow: engine.flow, outcome };
    const described = await describeTarget(changed, edit);
    const lines = [`${target.name} = ${described}`, ...(await report(program, changed, edit))];
    Object.assign(scenario, { edits, changed });
    this.current = overlay(
      this.recorded,
      [...this.scenarios.values()].flatMap((each) => each.changed ?? []),
    );
    return { lines, value: described };
  }

  /** Forgets every assignment and deletes its tensors, so stop showing them first. Python stays for the next. */
  clear(): void {
    this.current = this.recorded;
    this.scenarios.clear();
    this.runner.empty();
  }

  close(): void {
    this.runner.close();
  }

  private scenarioOf({ rank: { id }, number }: Step): Scenario {
    return ensure(this.scenarios, `${id}/${number}`, () => {
      const { runner, recorded } = this;
      const flow = new StepFlow(recorded.ranks.find((rank) => rank.id === id)!.step(number));
      return { engine: { flow, runner, dialect: recorded.dialect, rerunner: new Rerunner(flow, runner) }, edits: [] };
    });
  }
}
