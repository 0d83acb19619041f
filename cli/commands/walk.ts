/** `graphstep walk`: the forward pass of one step, line by line. */
import path from 'node:path';
import { UserError } from '../../analyzer/common/errors';
import { summarise } from '../../analyzer/replay/display';
import { StepPlan } from '../../analyzer/replay/position';
import { requireStep } from '../../analyzer/replay/lookup';
import { Timeline } from '../../analyzer/replay/timeline';
import { madeBy } from '../../analyzer/replay/values';
import type { Program, Visit } from '../../analyzer/source/program';
import { ExitCode } from '../exit-code';
import { chooseRank, openDump, withNotices, type CommonOptions } from '../open';
import { print, printJson } from '../output';
import { valueJson, type ValueJson } from '../value-json';

export interface WalkOptions extends CommonOptions {
  readonly step?: number;
  readonly rank?: number;
}

interface Made {
  readonly name: string;
  readonly text: string;
  readonly value: ValueJson;
}

interface Statement {
  readonly visit: Visit;
  readonly values: readonly Made[];
}

interface Walk {
  readonly plan: StepPlan;
  readonly statements: readonly Statement[];
  /** The first value with a NaN or Inf, in the order that statements finish. */
  readonly firstBad?: { readonly visit: Visit; readonly name: string };
}

const leaves = (value: ValueJson): ValueJson[] => (value.kind === 'sequence' ? value.items.flatMap(leaves) : [value]);

const isNonFinite = (value: ValueJson): boolean =>
  value.kind === 'tensor' && Boolean(value.nanCount || value.positiveInfCount || value.negativeInfCount);

const isDamaged = (value: ValueJson): boolean => value.kind === 'missing' && value.damaged;

/** A calling line comes before the lines that it calls, but makes its value after them. */
function inOrderOfFinishing(statements: readonly Statement[]): Statement[] {
  const finished = [];
  const running: Statement[] = [];
  for (const statement of statements) {
    const done = running.findIndex(({ visit }) => visit.depth >= statement.visit.depth);
    if (done >= 0) finished.push(...running.splice(done).reverse());
    running.push(statement);
  }
  return [...finished, ...running.reverse()];
}

async function walkStep(plan: StepPlan): Promise<Walk> {
  const statements = [];
  for (const { pass, visit } of plan.moments) {
    if (pass !== 'forward' || !visit) continue;
    const values = [];
    for (const { name, value } of madeBy(visit)) {
      values.push({ name, text: await summarise(value), value: await valueJson(value) });
    }
    statements.push({ visit, values });
  }
  const [firstBad] = inOrderOfFinishing(statements).flatMap(({ visit, values }) =>
    values.filter(({ value }) => leaves(value).some(isNonFinite)).map(({ name }) => ({ visit, name })),
  );
  return { plan, statements, firstBad };
}

const hasDamage = ({ statements }: Walk): boolean =>
  statements.some(({ values }) => values.some(({ value }) => leaves(value).some(isDamaged)));

/** The walk to show, and whether any value on the way to it was unreadable. */
async function chooseWalk(program: Program, options: WalkOptions): Promise<{ chosen?: Walk; damaged: boolean }> {
  const rank = chooseRank(program.run, options.rank);
  if (options.step !== undefined) requireStep(rank, options.step);
  const plans =
    options.step === undefined
      ? new Timeline(program, options.rank === undefined ? program.run.ranks : [rank]).plans(undefined, 1)
      : [new StepPlan(program, rank.step(options.step))];
  let first: Walk | undefined;
  let damaged = false;
  for (const plan of plans) {
    const walked = await walkStep(plan);
    damaged ||= hasDamage(walked);
    if (walked.firstBad) return { chosen: walked, damaged };
    if (walked.statements.length > 0) first ??= walked;
  }
  return { chosen: first, damaged };
}

const placeOf = ({ location }: Visit): string => `${path.basename(location.file)}:${location.line}`;

function printWalk(program: Program, { plan: { step }, statements, firstBad }: Walk): void {
  const files = new Set(statements.map(({ visit }) => visit.location.file));
  const texts = new Map([...files].map((file) => [file, program.linesOf(file)]));
  const width = statements.reduce((widest, { visit }) => Math.max(widest, placeOf(visit).length), 0);
  print(`Step ${step.number}, rank ${step.rank.id}, forward pass\n`);
  let instance: string | undefined;
  for (const { visit, values } of statements) {
    const { file, line, column, endLine, endColumn } = visit.location;
    const code = texts.get(file)?.[line - 1]?.slice(column, endLine === line ? endColumn : undefined);
    const indent = '  '.repeat(visit.depth + 1);
    const entered = visit.instance && visit.instance !== instance ? `  # in ${visit.instance}` : '';
    instance = visit.instance;
    print(`${placeOf(visit).padEnd(width)}${indent}${code}${endLine > line ? ' ...' : ''}${entered}`);
    for (const { name, text } of values) print(`${' '.repeat(width)}${indent}  ${name}: ${text}`);
  }
  if (!firstBad) return;
  const { name, visit } = firstBad;
  const inside = visit.instance ? ` in ${visit.instance}` : '';
  print(`\nThe first NaN or Inf among these values is in \`${name}\`, at ${placeOf(visit)}${inside}.`);
}

export async function walk(dump: string, options: WalkOptions): Promise<ExitCode> {
  const program = await openDump(dump, options);
  return withNotices(program, async () => {
    const { chosen, damaged } = await chooseWalk(program, options);
    if (!chosen) throw new UserError('No line of source is known to have run there.');
    if (options.json) {
      const { step } = chosen.plan;
      const lines = chosen.statements.map(({ visit: { location, functionName, instance, depth }, values }) => {
        return { file: location.file, line: location.line, function: functionName, instance, depth, values };
      });
      printJson({ rank: step.rank.id, step: step.number, lines });
    } else {
      printWalk(program, chosen);
    }
    return damaged || program.run.problems.length > 0 ? ExitCode.couldNotTell : ExitCode.clean;
  });
}
