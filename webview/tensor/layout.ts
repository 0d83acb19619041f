/** How a slice of any rank is laid on the screen, and which regions the views need of it. */
import { clamp } from './parts';
import type { Excerpt, Index, Range, Region, SliceAxis } from '../../protocol/pages/tensor';
import type { Mode, Roles, Settings } from './settings';

/** A stretch of an axis of the slice. */
export interface Span {
  readonly first: number;
  readonly size: number;
}

export type Spans = Partial<Record<keyof Roles, Span>>;

export const ROLES = ['rows', 'columns', 'channels'] as const;

const isColour = (size = 0): boolean => size === 3 || size === 4;

/** The last axes that have more than one element. An image may have its colours last. */
function defaultRoles(axes: readonly SliceAxis[], kept: readonly number[], mode: Mode): Roles {
  const long = kept.filter((axis) => axes[axis]!.size > 1);
  const candidates = long.length >= 2 ? long : kept;
  if (candidates.length < 2) return { rows: candidates[0] };
  const [last, second, third] = candidates.toReversed() as [number, number, number?];
  if (mode === 'Image' && third !== undefined && isColour(axes[last]!.size) && !isColour(axes[third]!.size)) {
    return { rows: third, columns: second, channels: last };
  }
  // Before the rows of an image, an axis of one element is its grey channel, and the next is the batch.
  const channels = mode === 'Image' ? kept.findLast((axis) => axis < second) : third;
  return {
    rows: second,
    columns: last,
    channels: channels ?? kept.findLast((axis) => axis !== last && axis !== second),
  };
}

export class Layout {
  /** The axes that the slice leaves. */
  readonly kept: readonly number[];
  readonly roles: Roles;
  readonly cursor: Index;
  /** Absent when the cursor's element alone is selected. */
  readonly selection?: { readonly rows: Span; readonly columns: Span };

  constructor(
    readonly region: Region,
    readonly axes: readonly SliceAxis[],
    { roles, mode, cursor, anchor }: Settings,
  ) {
    this.kept = [...axes.keys()].filter((axis) => !axes[axis]!.dropped);
    const fits = roles && Object.values(roles).every((axis?: number) => axis === undefined || this.kept.includes(axis));
    this.roles = fits ? roles : defaultRoles(axes, this.kept, mode);
    const inside = (index: Index) => axes.map(({ size }, axis) => clamp(index[axis] ?? 0, 0, size - 1));
    this.cursor = inside(cursor);
    if (!anchor) return;
    const [rows, columns] = (['rows', 'columns'] as const).map((role): Span => {
      const [from, to] = [this.at(role, inside(anchor)), this.at(role)];
      return { first: Math.min(from, to), size: Math.abs(from - to) + 1 };
    }) as [Span, Span];
    if (rows.size * columns.size > 1) this.selection = { rows, columns };
  }

  get count(): number {
    return this.axes.reduce((count, { size }) => count * size, 1);
  }

  size(role: keyof Roles): number {
    return this.axes[this.roles[role] ?? -1]?.size ?? 1;
  }

  all(role: keyof Roles): Span {
    return { first: 0, size: this.size(role) };
  }

  at(role: keyof Roles, index = this.cursor): number {
    return index[this.roles[role] ?? -1] ?? 0;
  }

  /** The cursor, moved along some of the screen's directions and kept inside the slice. */
  moved(to: Partial<Record<keyof Roles, number>>): Index {
    return this.cursor.map((at, axis) => {
      const role = this.roleOf(axis);
      return clamp((role && to[role]) ?? at, 0, this.axes[axis]!.size - 1);
    });
  }

  /** The tensor's own index of a position along a direction. */
  label(role: keyof Roles, position: number): string {
    const range = this.axes[this.roles[role] ?? -1];
    return range ? String(range.first + range.step * position) : '';
  }

  /** The given spans, at the cursor's place on every other axis. */
  part(spans: Spans): Region {
    const ranges = this.axes.map(({ first, step }, axis): Range => {
      const span = this.spanOf(axis, spans) ?? { first: this.cursor[axis]!, size: 1 };
      return { first: first + step * span.first, step, size: span.size };
    });
    return { ...this.region, ranges };
  }

  /** How far apart neighbours along a direction lie, among elements of that shape in C order. */
  stride(role: keyof Roles, shape: readonly number[]): number {
    return shape.slice((this.roles[role] ?? Infinity) + 1).reduce((stride, size) => stride * size, 1);
  }

  /** The selection as it lies on the screen, or else the whole slice. */
  excerpt(spans: Spans | undefined = this.selection): Excerpt {
    if (!spans) return { region: this.region, axes: this.kept };
    const axes = [this.roles.rows, this.roles.columns].filter((axis) => axis !== undefined);
    return { region: this.part(spans), axes };
  }

  /** The NumPy index that gives `part(spans)`. */
  text(spans: Spans): string {
    const parts = this.part(spans).ranges.map(({ first, step, size }, axis) => {
      if (!this.spanOf(axis, spans)) return String(first);
      const stop = first + step * (size - 1) + Math.sign(step);
      return `${first}:${stop < 0 ? '' : stop}${step === 1 ? '' : `:${step}`}`;
    });
    return parts.join(', ');
  }

  /** The roles with `axis` in `role`. The role that had that axis takes the one that is given up. */
  assign(role: keyof Roles, axis: number | undefined): Roles {
    const loser = axis === undefined ? undefined : this.roleOf(axis);
    return { ...this.roles, ...(loser && { [loser]: this.roles[role] }), [role]: axis };
  }

  roleOf(axis: number): keyof Roles | undefined {
    return ROLES.find((role) => this.roles[role] === axis);
  }

  private spanOf(axis: number, spans: Spans): Span | undefined {
    const role = this.roleOf(axis);
    return role && spans[role];
  }
}
