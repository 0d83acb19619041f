/** The heatmap, the channel mosaic and the image. Each is one or more tiles of rows by columns. */
import { fromFigure } from '../../protocol/adapter/tensor';
import { checkbox } from '../controls';
import { type Child, html, linkButton } from '../dom';
import { paletteOf } from './colours';
import type { Layout, Span } from './layout';
import { briefWithin, clamp, onDrag, Slot, upTo } from './parts';
import type { Picture } from '../../protocol/pages/tensor';
import { Query } from './query';
import { drawTile } from './tile';
import { type Context, moveCursor, onKeys, pressKey, type Scene, type View } from './view';

const CHANNELS_A_PAGE = 64;
/** The most values along a side of a picture, and of a tile of the mosaic. */
const MOST_VALUES = { Heatmap: 512, Image: 512, Channels: 64 };
const LARGEST_CELL = 56;
/** The room around the tiles, between them, and for a tile's labels. These match viewer.css. */
const MARGIN = 24;
const GAP = 8;
const LABEL = 16;

type Kind = keyof typeof MOST_VALUES;

function channelsOf(layout: Layout, kind: Kind): Span {
  const [at, count] = [layout.at('channels'), layout.size('channels')];
  if (kind === 'Image' && (count === 3 || count === 4)) return layout.all('channels');
  if (kind !== 'Channels') return { first: at, size: 1 };
  const first = at - (at % CHANNELS_A_PAGE);
  return { first, size: Math.min(CHANNELS_A_PAGE, count - first) };
}

/** The largest tile that fits. Its cells are square, unless that would make a heatmap a sliver. */
function tileSize(layout: Layout, kind: Kind, tiles: number, room: { width: number; height: number }) {
  const [rows, columns] = [layout.size('rows'), layout.size('columns')];
  const cellWith = (abreast: number) =>
    Math.min(
      ((room.width + GAP) / abreast - GAP) / columns,
      ((room.height + GAP) / Math.ceil(tiles / abreast) - GAP - LABEL) / rows,
    );
  const cell = Math.min(Math.max(...upTo(tiles).map((i) => cellWith(i + 1))), LARGEST_CELL);
  const side = (count: number, most: number): number => {
    const least = kind === 'Heatmap' ? Math.min(count * 24, most * 0.6) : kind === 'Channels' ? 32 : 1;
    return Math.floor(Math.max(count * cell, least, 1));
  };
  return { width: side(columns, room.width), height: side(rows, room.height - LABEL) };
}

function boundsOf(values: readonly number[]): [number, number] {
  let [min, max] = [Infinity, -Infinity];
  for (const value of values) if (Number.isFinite(value)) [min, max] = [Math.min(min, value), Math.max(max, value)];
  return min <= max ? [min, max] : [0, 0];
}

/** Bytes and fractions of one are shown as they are. Anything else is stretched from black to white. */
function imageRange({ region }: Layout, [min, max]: [number, number]): [number, number] {
  if (region.source.dtype === 'uint8' && !region.against) return [0, 255];
  return min >= 0 && max <= 1 ? [0, 1] : [min, max];
}

function shrinkNote(layout: Layout, { factors, sampled }: Picture): string | false {
  const [rows, columns] = [layout.roles.rows, layout.roles.columns].map((axis) => factors[axis ?? -1] ?? 1);
  const block = `${rows!.toLocaleString('en')} × ${columns!.toLocaleString('en')} elements`;
  return rows! * columns! > 1 && `Each point is the ${sampled ? 'first' : 'most extreme'} of ${block}.`;
}

export class Pictures implements View {
  private readonly tiles = html('div', { class: 'tiles', tabindex: 0, role: 'group' });
  private readonly legend = new Slot('row legend');
  private readonly frame = html('div', { class: 'frame' });
  readonly element = html('div', { class: 'pictures' }, this.legend.element, this.tiles);
  readonly query: Query<Picture>;
  private scene?: Scene;
  private drawn?: { readonly picture: Picture; readonly key: string };

  constructor(
    private readonly context: Context,
    private readonly kind: Kind,
  ) {
    this.query = new Query(context.redraw);
    new ResizeObserver(context.redraw).observe(this.tiles, { box: 'border-box' });
    this.tiles.ariaLabel = kind;
    onKeys(this.tiles, (event) => this.scene && pressKey(this.scene, event, 10), context.change);
    this.tiles.addEventListener('dblclick', () => context.change({ mode: kind === 'Channels' ? 'Heatmap' : 'Grid' }));
  }

  draw(scene: Scene): void {
    const { layout, settings, summary } = (this.scene = scene);
    const { kind } = this;
    const channels = channelsOf(layout, kind);
    const region = layout.part({ rows: layout.all('rows'), columns: layout.all('columns'), channels });
    const count = kind === 'Channels' ? channels.size : 1;
    const room = { width: this.tiles.offsetWidth - MARGIN, height: this.tiles.offsetHeight - MARGIN };
    const size = tileSize(layout, kind, count, room);
    // A value that got no pixel would be lost. Powers of two spare a request at most changes of size.
    const limit = (pixels: number) => Math.min(MOST_VALUES[kind], 2 ** Math.floor(Math.log2(pixels)));
    const isImage = kind === 'Image';
    const most = { rows: limit(size.height), columns: limit(size.width), channels: channels.size };
    const limits = region.ranges.map((_, axis) => {
      const role = layout.roleOf(axis) ?? 'channels';
      return isImage ? MOST_VALUES.Image : most[role];
    });
    const request = { region, limits, sample: isImage };
    const picture = this.query.get(request, () => this.context.ask('picture', request));
    // The last picture stays while the next is on its way, faded, since it shows other elements.
    this.tiles.classList.toggle('stale', !picture);
    if (!picture) return;
    const key = JSON.stringify([size, layout.roles, settings.logColours, summary?.finite]);
    if (this.drawn?.picture !== picture || this.drawn.key !== key) this.paint(scene, picture, channels, size);
    this.drawn = { picture, key };
    this.placeFrame(layout, kind === 'Channels' ? layout.at('channels') - channels.first : 0);
  }

  private paint(
    { layout, settings, summary }: Scene,
    picture: Picture,
    channels: Span,
    size: { width: number; height: number },
  ) {
    const { kind } = this;
    const values = picture.values.map(fromFigure);
    const { finite } = summary ?? {};
    const palette = paletteOf(
      ...(finite ? ([finite.min.value, finite.max.value] as const) : boundsOf(values)),
      settings.logColours,
    );
    const [black, white] = imageRange(layout, boundsOf(values));
    const level = (value: number) => (255 * (value - black)) / (white - black || 1);
    const imageColour = (parts: number[]) => (parts.length > 1 ? parts : [parts[0]!, parts[0]!, parts[0]!]).map(level);
    const colourOf = kind === 'Image' ? imageColour : (parts: number[]) => palette.rgb(parts[0]!);
    const stride = (role: 'rows' | 'columns' | 'channels') => layout.stride(role, picture.shape);
    const [down, across, deep] = [stride('rows'), stride('columns'), stride('channels')];
    const [rows, columns] = [layout.roles.rows, layout.roles.columns].map((axis) => picture.shape[axis ?? -1] ?? 1);
    const groups = kind === 'Channels' ? upTo(channels.size).map((channel) => [channel]) : [upTo(channels.size)];
    const figures = groups.map((group) => {
      const at = (row: number, column: number) =>
        group.map((each) => values[row * down + column * across + each * deep]!);
      const canvas = drawTile({ rows: rows!, columns: columns!, values: at }, colourOf, size.width, size.height);
      return this.figure(layout, canvas, kind === 'Channels' ? channels.first + group[0]! : undefined);
    });
    this.tiles.replaceChildren(...figures);

    const colours = ['Grey', '', 'RGB', 'RGBA'][channels.size - 1];
    const brief = briefWithin(black, white);
    const range = `${colours}, from ${brief(black)} (black) to ${brief(white)} (white).`;
    const note = shrinkNote(layout, picture);
    const keys = [values.some(Number.isNaN) && 'nan', values.some((value) => Math.abs(value) === Infinity) && 'inf'];
    const bar = palette.legend();
    this.legend.show([bar.textContent, range, note, keys, channels, layout.size('channels')], () => [
      kind === 'Image' ? html('span', { class: 'muted' }, range) : bar,
      kind !== 'Image' && checkbox('Log', settings.logColours, (logColours) => this.context.change({ logColours })),
      ...keys.map((name) => name && html('span', { class: `key ${name}` }, name === 'nan' ? 'NaN' : 'Inf')),
      ...this.pager(layout, channels),
      note && html('span', { class: 'muted note' }, note),
    ]);
  }

  private pager(layout: Layout, { first, size }: Span): Child[] {
    const count = layout.size('channels');
    if (this.kind !== 'Channels' || size === count) return [];
    const turn = (text: string, channels: number) =>
      linkButton(text, `${text} channels`, () => this.context.change(moveCursor(this.scene!, { channels }, false)));
    return [
      html('span', { class: 'muted' }, `${size} of ${count.toLocaleString('en')} channels`),
      first > 0 && turn('Previous', first - CHANNELS_A_PAGE),
      first + size < count && turn('Next', first + size),
    ];
  }

  private figure(layout: Layout, canvas: HTMLCanvasElement, channel?: number): HTMLElement {
    const tile = html('div', { class: 'tile' }, canvas);
    onDrag(tile, (event, isPress) => {
      const scene = this.scene!;
      const { left, top, width, height } = canvas.getBoundingClientRect();
      const rows = Math.floor(((event.clientY - top) / height) * scene.layout.size('rows'));
      const columns = Math.floor(((event.clientX - left) / width) * scene.layout.size('columns'));
      this.context.change(moveCursor(scene, { rows, columns, channels: channel }, !isPress || event.shiftKey));
    });
    const plane = `[${layout.text({ rows: layout.all('rows'), columns: layout.all('columns') })}]`;
    const caption = channel === undefined ? this.kind === 'Heatmap' && plane : layout.label('channels', channel);
    return html('figure', {}, html('figcaption', {}, caption), tile);
  }

  /** Outlines the selection, or the cursor's element. */
  private placeFrame(layout: Layout, tile: number): void {
    const share = (role: 'rows' | 'columns') => {
      const { first, size } = layout.selection?.[role] ?? { first: layout.at(role), size: 1 };
      return [first, size].map((cells) => `${clamp(cells / layout.size(role), 0, 1) * 100}%`);
    };
    const [[top, height], [left, width]] = [share('rows'), share('columns')];
    Object.assign(this.frame.style, { top, height, left, width });
    const parent = this.tiles.querySelectorAll('.tile')[tile];
    if (this.frame.parentElement !== parent) parent?.append(this.frame);
  }
}
