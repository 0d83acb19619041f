/** What the timeline has read so far. It reads on in the background, the replay's step first, then coarse to fine. */
import type { Subject } from '../../protocol/adapter/tensor';
import type { Entry, Outline, Track, Tracks } from '../../protocol/adapter/timeline';
import { type Host, messageOf } from '../host';
import type { Columns } from './columns';
import type { TimelineRequests, TimelineState } from '../../protocol/pages/timeline';

const TRACKS = ['scalars', 'hits', 'tensor', 'layers'] as const;
const MOST_ASKED = 200;
/** The most steps of a track that outlive a reload. */
const MOST_KEPT = { scalars: 5000, hits: 5000, tensor: 400, layers: 400 };

type Entries = { [Name in Track]: Map<number, Entry<Tracks[Name]>> };

export interface Kept {
  readonly outline?: Outline;
  readonly subject?: Subject;
  readonly rank: number;
  readonly entries: Record<Track, readonly Entry<Tracks[Track]>[]>;
}

/** Every second item comes before the rest, and among those every fourth, and so on. */
function coarseToFine(items: readonly number[]): number[] {
  const order = items.slice(0, 1);
  for (let stride = 2 ** Math.ceil(Math.log2(items.length)); stride >= 2; stride /= 2) {
    for (let i = stride / 2; i < items.length; i += stride) order.push(items[i]!);
  }
  return order;
}

export class Store {
  outline?: Outline;
  subject?: Subject;
  rank = 0;
  readonly errors = new Map<string, string>();
  private readonly entries: Entries = { scalars: new Map(), hits: new Map(), tensor: new Map(), layers: new Map() };
  private state: TimelineState = { version: -1 };
  private outlined?: number;
  private anySize = false;
  private isReading = false;
  /** The steps in view: all of them, and the first of each column. */
  private wanted = { every: [] as number[], some: [] as number[] };

  constructor(
    private readonly ask: Host<TimelineRequests, unknown, unknown>['request'],
    private readonly onChange: () => void,
    kept?: Kept,
  ) {
    if (!kept) return;
    ({ outline: this.outline, subject: this.subject, rank: this.rank } = kept);
    for (const track of TRACKS) this.add(track, kept.entries[track]);
  }

  get busy(): boolean {
    return this.isReading;
  }

  get kept(): Kept {
    const entries = TRACKS.map((track) => [track, [...this.entries[track].values()].slice(0, MOST_KEPT[track])]);
    const { outline, subject, rank } = this;
    return { outline, subject, rank, entries: Object.fromEntries(entries) as Kept['entries'] };
  }

  /** Nothing, until the step has been read. */
  entry<Name extends Track>(track: Name, step: number): Entry<Tracks[Name]> | undefined {
    return this.entries[track].get(step);
  }

  data<Name extends Track>(track: Name, step: number): Tracks[Name] | undefined {
    const entry = this.entry(track, step);
    return entry && 'data' in entry ? entry.data : undefined;
  }

  setState(state: TimelineState): void {
    if (state.session !== this.state.session) this.errors.clear();
    this.state = state;
    void this.read();
  }

  want({ steps, all }: Columns): void {
    this.wanted = { every: coarseToFine(steps), some: coarseToFine(all.map((column) => column.steps[0]!)) };
    void this.read();
  }

  readLargeTensor(): void {
    this.anySize = true;
    this.forget('tensor');
    void this.read();
  }

  retry(): void {
    this.errors.clear();
    this.outlined = undefined;
    void this.read();
  }

  private add(
    track: Track,
    entries: readonly Entry<Tracks[Track]>[],
    into: Map<number, unknown> = this.entries[track],
  ) {
    for (const entry of entries) into.set(entry.step, entry);
  }

  /** A new map, so that an answer on its way lands in the old one. */
  private forget(...tracks: Track[]): void {
    for (const track of tracks) {
      this.entries[track] = new Map<number, never>();
      this.errors.delete(track);
    }
  }

  private unread(track: Track, current: number): number[] {
    const isOff = (track === 'hits' && !this.outline?.rules) || (track === 'tensor' && !this.subject);
    if (isOff || this.errors.has(track)) return [];
    const steps = new Set<number>();
    for (const list of [[current], track === 'scalars' || track === 'hits' ? this.wanted.every : this.wanted.some]) {
      for (const step of list) if (steps.size < MOST_ASKED && !this.entries[track].has(step)) steps.add(step);
    }
    return [...steps];
  }

  /** One request is open at a time, and the tracks take turns. */
  private async read(): Promise<void> {
    if (this.isReading) return;
    this.isReading = true;
    for (let turn = 0, idle = 0; this.state.replay && idle < TRACKS.length; turn++) {
      const { replay, version } = this.state;
      const track = TRACKS[turn % TRACKS.length]!;
      const isOutdated = this.outlined !== version;
      const steps = isOutdated || this.errors.has('outline') ? [] : this.unread(track, replay.step);
      idle = isOutdated || steps.length > 0 ? 0 : idle + 1;
      if (idle > 0) continue;
      try {
        await (isOutdated ? this.readOutline(replay.rank) : this.readTrack(track, steps));
      } catch (error) {
        this.errors.set(isOutdated ? 'outline' : track, messageOf(error));
      }
      this.onChange();
    }
    // A request that the end of the replay cut off is no news.
    if (!this.state.replay) this.errors.clear();
    this.isReading = false;
    this.onChange();
  }

  private async readOutline(rank: number): Promise<void> {
    const { version, subject: selected } = this.state;
    const old = this.outline;
    this.outlined = version;
    const outline = await this.ask('outline', { rank, known: old?.reading });
    const subject = [selected, this.subject].find((candidate) => candidate?.dump === outline.dump);
    this.errors.delete('outline');
    if (outline.reading !== old?.reading) {
      this.forget(...TRACKS);
      this.wanted = { every: [], some: [] };
    }
    if (outline.rules !== old?.rules) this.forget('hits');
    if (JSON.stringify(subject) !== JSON.stringify(this.subject)) {
      this.forget('tensor');
      this.anySize = false;
    }
    this.outline = { ...outline, steps: outline.steps ?? old?.steps };
    this.subject = subject;
    this.rank = rank;
  }

  private async readTrack(track: Track, steps: number[]): Promise<void> {
    const { rank, subject, anySize } = this;
    const into = this.entries[track];
    this.add(track, await this.ask('track', { track, rank, steps, subject, anySize }), into);
  }
}
