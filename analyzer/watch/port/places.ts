/** The lines and the objects behind the operators of one side of a comparison. */
import { basename } from 'node:path';
import { ensure } from '../../common/collections';
import type { GraphNode, LayerCall } from '../../run/graph';
import type { GraphRun, Launch, Step } from '../../run/run';
import { type TracedObject, tensorsOf } from '../../run/trace';
import type { Moment, Program, Visit } from '../../source';
import { codeAt, Locator } from '../compare/locator';
import type { OperatorLocation } from '../compare/types';
import { configured, type Configured } from './settings';
import { layerOf } from './units';

/** They only call their layers in turn, so the line that runs them says nothing of which. */
const CONTAINER = /^(Sequential|Functional|With\w+Cell|TrainOneStep\w*Cell|_?\w*TrainOneStep)/;

export const isSameLine = (a: OperatorLocation, b: OperatorLocation): boolean => a.file === b.file && a.line === b.line;

/** The first variable that holds an operator's result, or the reference's value in the place of that. */
function variableOf({ run, node }: Launch): string | undefined {
  for (const occurrence of run.call.trace?.()?.occurrences ?? []) {
    const isIt = ([key]: [string, string?]) => occurrence.tensor(key)?.port.node === node;
    const name = occurrence.event.ran && tensorsOf(occurrence.event).find(isIt)?.[1];
    if (name) return name;
  }
  const given = run.graph.eager?.replaced.find(([own]) => own.node === node)?.[1];
  return given && variableOf({ run, node: given.node });
}

export class Places {
  readonly locator: Locator;
  private readonly moments = new Map<Step, Map<GraphNode, Moment>>();

  constructor(readonly program: Program) {
    this.locator = new Locator(program);
  }

  objectOf(run: GraphRun, layer: LayerCall | undefined): TracedObject | undefined {
    return layer && run.call.trace?.()?.layers?.get(layer);
  }

  settingsOf(run: GraphRun, layer: LayerCall | undefined): Configured | undefined {
    const object = this.objectOf(run, layer);
    return object && configured(object, this.program.run.framework === 'MindSpore');
  }

  /** The layer whose forward pass an operator is a part of, or the gradient of that. */
  layerAt({ run, node }: Launch): LayerCall | undefined {
    return layerOf({ run, node: node.differentiates?.[0] ?? node });
  }

  /** The same, if it is one of the framework's own, which has no lines. */
  stockLayerAt(launch: Launch): LayerCall | undefined {
    const layer = this.layerAt(launch);
    const running = this.visitAt(launch)?.functionName.split('.')[0];
    const object = this.objectOf(launch.run, layer);
    const hasLines =
      object && (running === object.className || (object.path && this.visitAt(launch)?.instance === object.path));
    return hasLines ? undefined : layer;
  }

  madeAt(run: GraphRun, layer: LayerCall | undefined): { file: string; line: number } | undefined {
    const made = this.objectOf(run, layer)?.madeAt;
    return made && this.program.placeOf({ ...made, library: false });
  }

  madeText(run: GraphRun, layer: LayerCall | undefined): string | undefined {
    const made = this.madeAt(run, layer);
    return made && `${basename(made.file)}:${made.line}`;
  }

  /** An optimizer, and a layer that only a container calls, stand where they were made. */
  of(given: Launch): OperatorLocation {
    const place = this.locator.of(given);
    const { run } = place.launch;
    const layer = this.stockLayerAt(place.launch);
    const path = this.objectOf(run, layer)?.path;
    const isContained = CONTAINER.test(this.objectOf(run, layer?.parent)?.className ?? '');
    const made = layer?.isOptimizer || isContained ? this.madeAt(run, layer) : undefined;
    return {
      ...place,
      ...(path && { instance: path }),
      ...(made && { ...made, code: codeAt(this.program, made.file, made.line) }),
    };
  }

  visitAt({ run, node }: Launch): Visit | undefined {
    const byNode = ensure(
      this.moments,
      run.call.step,
      () =>
        new Map(
          this.program
            .moments(run.call.step)
            .flatMap((moment) => moment.launches.map((one) => [one.node, moment] as const)),
        ),
    );
    return byNode.get(node)?.visit;
  }

  /** The line that follows an operator's in the function that runs it, or `up` callers further out. */
  lineAfter(launch: Launch, up: number): OperatorLocation | undefined {
    let visit = this.visitAt(launch);
    for (let climbed = 0; climbed < up; climbed++) visit = visit?.caller;
    const visits = this.program
      .moments(launch.run.call.step)
      .flatMap((moment) => (moment.pass === 'forward' && moment.visit) || []);
    const next = visit && visits.slice(visits.indexOf(visit) + 1).find(({ depth }) => depth <= visit.depth);
    if (!next || next.caller !== visit?.caller) return visit && this.atVisit(launch, visit);
    return this.atVisit(launch, next);
  }

  private atVisit(launch: Launch, { location: { file, line }, instance }: Visit): OperatorLocation {
    return { launch, file, line, instance, code: codeAt(this.program, file, line) };
  }

  nameOf(launch: Launch): string {
    const { node } = launch;
    return variableOf(launch) ?? (node.kind === 'weight' ? node.name : `the result of ${node.type}`);
  }

  /** The launch at the same line and in the same layer in another run of the script, for a replay of that to stop at. */
  relocate(place: OperatorLocation, step: Step): OperatorLocation {
    const moments = this.program.moments(step).filter(({ launches }) => launches.length > 0);
    const { pass } = place.launch.node;
    const onLine = moments.filter(({ visit }) => visit && isSameLine({ ...place, ...visit.location }, place));
    const isAround = ({ visit }: Moment) => (place.instance ?? '').startsWith(visit?.instance ?? '');
    const inPass = (one: Moment) => one.pass === pass;
    const moment = onLine.filter(isAround).find(inPass) ?? onLine[0] ?? moments.find(inPass) ?? moments[0];
    return {
      ...place,
      launch:
        moment?.launches.find(({ node }) => node.type === place.launch.node.type) ??
        moment?.launches[0] ??
        place.launch,
    };
  }
}
