/** Finds the value of an expression at one line of one step. */
import fs from 'node:fs';
import path from 'node:path';
import { UserError } from '../analyzer/common/errors';
import { continuesLine, endOfLine, framesAt } from '../analyzer/replay/frame';
import { StepPlan, type Position } from '../analyzer/replay/position';
import { requireStep } from '../analyzer/replay/lookup';
import { scopeOf } from '../analyzer/replay/values';
import { groupBy } from '../analyzer/common/collections';
import type { Rank } from '../analyzer/run/run';
import type { Program } from '../analyzer/source/program';
import { evaluate, parseExpression, type Scope, type Value } from '../analyzer/tensor';
import { chooseRank, openDump, withNotices, type CommonOptions } from './open';
import { chooseVisit } from './visit';

interface Line {
  readonly file: string;
  readonly line: number;
}

export interface ValueOptions extends CommonOptions {
  readonly at: Line;
  readonly step?: number;
  readonly rank?: number;
  readonly instance?: string;
  readonly visit?: number;
}

/** The source that the user means: by its path, or else by the end of its path. */
function findFile(program: Program, file: string): string {
  const found = program.sources().flatMap((source) => source.localPath ?? []);
  if (found.includes(path.resolve(file))) return path.resolve(file);
  const [match, ...others] = found.filter((local) => local.endsWith(path.join(path.sep, file)));
  if (others.length > 0) throw new UserError(`${file} could be any of: ${[match, ...others].join(', ')}.`);
  return match ?? path.resolve(file);
}

function findLine(program: Program, at: Line): Line {
  const file = findFile(program, at.file);
  const status = program.lineStatus(file, at.line);
  if (status.reason !== undefined) throw new UserError(`Cannot stop at ${at.file}:${at.line}. ${status.reason}`);
  return { file, line: status.line };
}

/** Each run of the line in the forward pass of the step, or of the first step that has any. */
function findVisits(program: Program, rank: Rank, { file, line }: Line, step: number | undefined): Position[] {
  if (step !== undefined) requireStep(rank, step);
  for (const number of step === undefined ? rank.stepNumbers() : [step]) {
    const plan = new StepPlan(program, rank.step(number));
    const visits = plan.positions().filter((position) => {
      const { pass, visit } = position.moment;
      const isThere = pass === 'forward' && visit?.location.file === file && visit.location.line === line;
      return isThere && !continuesLine(position);
    });
    if (visits.length > 0) return visits;
  }
  throw new UserError(`${file}:${line} did not run in ${step === undefined ? 'any step' : `step ${step}`}.`);
}

/** How many instances a refusal lists. */
const NAMED_INSTANCES = 12;

/** The visits in the cell or layer that the user means: by its path, or else by the end of its path. */
function inInstance(visits: readonly Position[], wanted: string): Position[] {
  const byInstance = groupBy(visits, ({ moment }) => moment.visit?.instance ?? '');
  const paths = [...byInstance.keys()].filter(Boolean);
  const ending = paths.filter((known) => known.endsWith(`.${wanted}`) || known.endsWith(`/${wanted}`));
  const found = byInstance.get(wanted) ?? (ending.length === 1 ? byInstance.get(ending[0]!) : undefined);
  if (found) return found;
  const list = (names: readonly string[]): string =>
    names.slice(0, NAMED_INSTANCES).join(', ') + (names.length > NAMED_INSTANCES ? ', …' : '');
  if (ending.length > 0) throw new UserError(`${wanted} could be any of: ${list(ending)}.`);
  const others = paths.length > 0 ? `It ran in: ${list(paths)}.` : 'The dump names no instance for it.';
  throw new UserError(`The line is not known to have run in ${wanted}. ${others}`);
}

/** The variables before the line, and those that the line is the first to assign. */
function scopeAt(position: Position): Scope {
  const before = scopeOf(framesAt(position)[0], 'before');
  const after = scopeOf(framesAt(endOfLine(position))[0], 'after');
  const known = new Set(position.moment.visit?.before.names());
  return { names: () => after.names(), lookup: (name) => (known.has(name) ? before : after).lookup(name) };
}

interface VisitAddress extends Line {
  readonly instance?: string;
  readonly rank: number;
  readonly step: number;
  readonly visit: number;
  readonly visits: number;
}

/** Evaluates an expression at a line, and hands the value to `use` before the dump's problems are told. */
export async function withValueAt<T>(
  dump: string,
  text: string,
  options: ValueOptions,
  use: (value: Value, program: Program, place: VisitAddress) => T | Promise<T>,
): Promise<T> {
  const expression = parseExpression(text.trim());
  const knownFiles = [path.resolve(options.at.file)].filter((file) => fs.existsSync(file));
  const program = await openDump(dump, options, knownFiles);
  return withNotices(program, async () => {
    const rank = chooseRank(program.run, options.rank);
    const line = findLine(program, options.at);
    const all = findVisits(program, rank, line, options.step);
    const visits = options.instance === undefined ? all : inInstance(all, options.instance);
    const { visit = 1 } = options;
    const position = chooseVisit(visits, options.visit, 'line');
    const { instance } = position.moment.visit ?? {};
    const place = { ...line, instance, rank: rank.id, step: position.plan.step.number, visit, visits: visits.length };
    return use(await evaluate(expression, scopeAt(position)), program, place);
  });
}
