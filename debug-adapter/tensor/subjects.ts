/** Turns what the user points at into a subject, which stays good when the replay moves. */
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { UserError } from '../../analyzer/common/errors';
import { launchesOf, type Frame } from '../../analyzer/replay/frame';
import { runsOf, stepAt } from '../../analyzer/replay/lookup';
import { madeBy } from '../../analyzer/replay/values';
import { originOf, type Location, type Program } from '../../analyzer/source';
import type { Reading, Value } from '../../analyzer/tensor';
import type { SessionParts } from '../feature';
import { valueOf } from '../hover';
import { readTensor } from '../panel/details';
import { contentOf } from './content';
import type { NodeTensor, Pointer, Route, Subject } from '../../protocol/adapter/tensor';
import { lineAddress, nodeRoute, readingOf } from './routes';

export const whereOf = (location?: Pick<Location, 'file' | 'line'>): string | undefined =>
  location && `${path.basename(location.file)}:${location.line}`;

function requireReading(value: Value | undefined, title: string): Reading {
  const reading = value && readingOf(value);
  if (!reading) throw new UserError(`${title} is not a tensor.`);
  return reading;
}

function nodeSubject(program: Program, { at, tensor, title }: Extract<Pointer, { at: unknown }>): Subject {
  const step = stepAt(program.run, at);
  const run = runsOf(step)[at.run];
  if (!run) throw new UserError(`That graph did not run in step ${at.step}.`);
  const node = run.graph.nodes[tensor.node];
  if (!node) throw new UserError(`The graph has no node ${tensor.node}.`);
  const { side, index } = tensor;
  const slots = side === 'input' ? node.operands : node.outputs;
  const ofOperator = `${node.type} ${side}${slots.length > 1 ? ` ${index}` : ''}`;
  const ofParameter = `${node.variable ?? node.name}${side === 'updated' ? ' after the step' : ''}`;
  const { location, certain } = program.placement(step.rank, run.graph, node, run);
  return {
    dump: program.run.root,
    rank: at.rank,
    step: at.step,
    title: title ?? (node.type === 'Parameter' ? ofParameter : ofOperator),
    where: certain ? whereOf(location) : undefined,
    route: nodeRoute(run, { node: node.index, side, index }),
  };
}

/** The route to a row of the Variables view that no expression reaches. */
function routeToRow(frame: Frame, name: string, value: Value, reading: Reading): Route | undefined {
  const holds = (other?: Reading) => reading.kind !== 'missing' && isDeepStrictEqual(other, reading);
  const made = frame.visit && madeBy(frame.visit).find((variable) => variable.name === name);
  if (made && holds(readingOf(made.value))) return { kind: 'made', line: lineAddress(frame), name };
  const origin = originOf(value);
  if (origin) {
    const { node, slot } = origin.port;
    const shape = reading.kind === 'missing' ? undefined : reading.shape;
    return nodeRoute(origin.run, { node: node.index, side: 'output', index: slot }, shape);
  }
  for (const { run, node } of launchesOf(frame)) {
    const sides = { output: node.outputs, input: node.operands };
    const tensors = (['output', 'input'] as const).flatMap((side) =>
      sides[side].map((_, index): NodeTensor => ({ node: node.index, side, index })),
    );
    const tensor = tensors.find((candidate) => holds(readTensor(run, candidate)));
    if (tensor) return nodeRoute(run, tensor);
  }
  return undefined;
}

export async function subjectOf(session: SessionParts, pointer: Pointer, scratch: string): Promise<Subject> {
  const { program } = session.target;
  if ('at' in pointer) return nodeSubject(program, pointer);
  const owner = 'container' in pointer ? session.variables.locate(pointer.container, pointer.name).frame : undefined;
  const frame = owner ?? session.frame(pointer.frameId);
  const { rank, number } = frame.position.plan.step;
  const place = { dump: program.run.root, rank: rank.id, step: number, where: whereOf(frame.visit?.location) };
  if ('expression' in pointer) {
    const { file } = pointer;
    const expression = pointer.expression.trim();
    const [, title = expression, line] = /^(.+)@(\d+):\d+$/s.exec(expression) ?? [];
    requireReading(await valueOf(frame, expression, file), title);
    const where = file && line ? whereOf({ file, line: Number(line) }) : place.where;
    return { ...place, title, where, route: { kind: 'expression', line: lineAddress(frame), expression, file } };
  }
  const row = session.variables.find(pointer.container, pointer.name);
  const title = row.path ?? pointer.name;
  const reading = requireReading(row.value, title);
  const line = lineAddress(frame);
  // A row's path is for the Watch view. It serves here only if it gives the very value of the row.
  const byPath = row.path === undefined ? undefined : await valueOf(frame, row.path).catch(() => undefined);
  if (byPath && isDeepStrictEqual(readingOf(byPath), reading)) {
    return { ...place, title, route: { kind: 'expression', line, expression: title } };
  }
  const route = routeToRow(frame, pointer.name, row.value, reading);
  return { ...place, title, route: route ?? { kind: 'once', content: await contentOf(reading, scratch) } };
}
