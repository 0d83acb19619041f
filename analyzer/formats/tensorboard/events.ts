/** An index of one of TensorBoard's event files. */
import type { RecordPlace } from '../summary/log-file';
import { LogIndex } from '../summary/log-index';
import { given, toNumber } from '../summary/messages';
import type { LineageValues } from '../summary/model';
import type { PointList } from '../summary/points';
import { decodeEvent, decodeHyperparameters, type ValueMessage } from './messages';
import { Stencils } from './stencils';
import { histogramOf, IMAGE_HEAD, numbersOf } from './values';

/** The hyperparameters that a training logged, and when. */
export interface Session {
  readonly wallTime: number;
  readonly values: LineageValues;
}

const FLOAT32 = 1;
/** The tag of a value's `simple_value` field. */
const SIMPLE_VALUE = 0x15;

function hyperparametersIn(content: Uint8Array | undefined): LineageValues | undefined {
  const settings = content?.length ? decodeHyperparameters(content).start?.settings : undefined;
  const entries = settings?.map(({ key, value }) => {
    return [key, given(value, 'number') ?? given(value, 'text') ?? given(value, 'flag') ?? null] as const;
  });
  return entries && Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Where the payload of a single scalar holds its four bytes, for the two ways in which most are written. */
function placeOfFloat(payload: Buffer, { tensor, scalar, metadata }: ValueMessage): number | undefined {
  if (tensor) {
    const { code, content } = tensor;
    return code === FLOAT32 && content.length === 4 ? content.byteOffset - payload.byteOffset : undefined;
  }
  const at = payload.length - 4;
  return !metadata && payload[at - 1] === SIMPLE_VALUE && payload.readFloatLE(at) === scalar ? at : undefined;
}

export class EventIndex extends LogIndex {
  readonly sessions: Session[] = [];
  /** A writer may name a tag's plugin with its first value only. */
  private readonly plugins = new Map<string, string>();
  private readonly stencils = new Stencils();

  skim(view: DataView, start: number, length: number): boolean {
    if (this.isFull || !this.stencils.read(view, start, length)) return false;
    this.count++;
    return true;
  }

  add(payload: Buffer, record: RecordPlace): void {
    this.checkRoom();
    const event = decodeEvent(payload);
    const [step, wallTime, values] = [toNumber(event.step), event.wallTime, event.summary?.values ?? []];
    this.count += values.length;
    for (const [position, value] of values.entries()) {
      const { tag, tensor } = value;
      const plugin = this.pluginOf(value);
      if (plugin === 'scalars') {
        this.learn(payload, values, this.addPoint(tag, step, scalarOf(value), wallTime));
      } else if (plugin === 'histograms') {
        this.addItem('histogram', tag, { step, record, position, hasNonFinite: histogramOf(value).isSpoiled });
      } else if (plugin === 'images') {
        const count = tensor ? tensor.strings.length - IMAGE_HEAD : 1;
        for (let sample = 0; sample < count; sample++) {
          this.addItem('image', sample > 0 ? `${tag} [${sample}]` : tag, { step, record, position, sample });
        }
      } else if (plugin === 'hparams') {
        const settings = hyperparametersIn(value.metadata?.plugin?.content);
        if (settings) this.sessions.push({ wallTime, values: settings });
      }
    }
  }

  private pluginOf(value: ValueMessage): string | undefined {
    if (given(value, 'scalar') !== undefined) return 'scalars';
    if (value.image) return 'images';
    if (value.histogram) return 'histograms';
    const named = value.metadata?.plugin?.name;
    if (named) this.plugins.set(value.tag, named);
    return value.tensor || named === 'hparams' ? this.plugins.get(value.tag) : undefined;
  }

  private learn(payload: Buffer, values: readonly ValueMessage[], points: PointList): void {
    const at = values.length === 1 ? placeOfFloat(payload, values[0]!) : undefined;
    if (at !== undefined) this.stencils.learn(payload, at, points);
  }
}

function scalarOf({ tensor, scalar }: ValueMessage): number {
  const numbers = tensor ? numbersOf(tensor) : [scalar];
  if (numbers.length !== 1) throw new Error(`its scalar has ${numbers.length} elements`);
  return numbers[0]!;
}
