/** Collects the faults of a port, each line once, and puts them into words. */
import { type GraphNode, type LayerCall, PASSES } from '../../run/graph';
import type { Launch } from '../../run/run';
import { elementCount, missing, type Reading } from '../../tensor/types';
import { outcomeText } from '../compare/text';
import type { ComparedValue, Divergence, OperatorLocation } from '../compare/types';
import { compareKeys } from '../order';
import type { Distance } from './measure';
import { isSameLine, type Places } from './places';
import { configuredOperator, type SettingDifference, settingDifferences } from './settings';

/** Two values that should be equal. */
export interface Evidence {
  readonly own: Reading;
  readonly theirs: Reading;
  readonly distance?: Distance;
}

export interface Finding {
  readonly kind?: Divergence['kind'];
  readonly launch: Launch;
  readonly counterpart?: Launch;
  /** Where that is not the launch's own. */
  readonly place?: OperatorLocation;
  readonly name?: string;
  readonly evidence?: Evidence;
  readonly certain: boolean;
  /** It is given the value's name and its measures. */
  readonly words: (name: string, measures: string) => string;
  /** Whether to say how the layers or operators are set. */
  readonly withSettings?: boolean;
}

const NO_VALUE = missing('the reference has no such value');

export class Findings {
  readonly divergences: Divergence[] = [];
  readonly notes = new Set<string>();
  /** Set where arithmetic lay behind a random operator, and so could not be compared. */
  isPartial = false;
  /** The port's operators whose results are known to differ, and why. What they lead to is no fault of its own. */
  readonly blamed = new Set<GraphNode>();

  constructor(
    readonly own: Places,
    readonly theirs: Places,
  ) {}

  inOrder(): Divergence[] {
    const keyOf = ({ step, place: { launch } }: Divergence) => [
      step,
      PASSES.indexOf(launch.node.pass),
      launch.node.index,
    ];
    return this.divergences.toSorted((a, b) => compareKeys(keyOf(a), keyOf(b)));
  }

  /** Those of the layers where both are the framework's, and else those of the operators. */
  settingsAt(launch: Launch, counterpart: Launch): SettingDifference[] {
    const layers = [this.own.stockLayerAt(launch), this.theirs.stockLayerAt(counterpart)] as const;
    const [own, theirs] = [
      this.own.settingsOf(launch.run, layers[0]),
      this.theirs.settingsOf(counterpart.run, layers[1]),
    ];
    const ofLayers = own && theirs ? settingDifferences(own, theirs) : [];
    if (ofLayers.length > 0) return ofLayers;
    const mixed = settingDifferences(
      own ?? configuredOperator(launch.node),
      theirs ?? configuredOperator(counterpart.node),
    );
    return own && theirs
      ? []
      : mixed.filter(
          ({ text }) => !/`(dim|axis|stride|pad\w*|dilation|group|kernel_size|bias|has_bias|reduction)`/.test(text),
        );
  }

  add({ kind, launch, counterpart, evidence, certain, words, withSettings, ...given }: Finding): void {
    const place = given.place ?? this.own.of(launch);
    const baseline = counterpart ? this.theirs.of(counterpart) : { launch };
    const { own = NO_VALUE, theirs = NO_VALUE, distance } = evidence ?? {};
    const isReshaped =
      own.kind !== 'missing' && theirs.kind !== 'missing' && elementCount(own.shape) !== elementCount(theirs.shape);
    const name = given.name ?? this.own.nameOf(launch);
    const outcome = { state: isReshaped ? 'shape' : 'differs', difference: distance?.difference } as const;
    const value: ComparedValue = {
      name,
      place,
      baselinePlace: baseline,
      reading: own,
      baselineReading: theirs,
      outcome,
    };
    const { node, run } = place.launch;
    if (this.divergences.some((one) => isSameLine(one.place, place) && one.place.file !== undefined)) return;
    const settings = withSettings && counterpart ? this.settingsAt(launch, counterpart) : [];
    const measures = distance || isReshaped ? ` (${outcomeText(value)})` : '';
    const sentences = [
      words(name, measures),
      ...this.settingSentences(launch, this.own.stockLayerAt(launch), settings),
    ];
    const layer = this.own.stockLayerAt(launch);
    const object = this.own.objectOf(launch.run, layer);
    const owner = object && {
      className: object.className,
      path: object.path,
      madeAt: this.own.madeAt(launch.run, layer),
    };
    const { number: step, rank } = run.call.step;
    const pass = kind === 'data' || kind === 'weights' ? 'input' : node.pass;
    const reason = sentences.filter(Boolean).join(' ');
    this.divergences.push({
      kind: kind ?? (isReshaped ? 'shape' : 'computation'),
      step,
      rank: rank.id,
      pass,
      place,
      baseline,
      value,
      settings: settings.map(({ name, value, baselineValue }) => ({ name, value, baselineValue, owner })),
      certain,
      reason,
    });
  }

  private settingSentences(
    { run }: Launch,
    layer: LayerCall | undefined,
    settings: readonly SettingDifference[],
  ): string[] {
    const made = settings.length > 0 ? this.own.madeText(run, layer) : undefined;
    const maker = made && `The ${this.own.objectOf(run, layer)?.className} is made at ${made}.`;
    return [...settings.map(({ text }) => `${text}.`), maker ?? ''];
  }
}
