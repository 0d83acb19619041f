/** The strip of all steps: the loss and other single numbers, and the hits of each watchpoint. */
import type { Scalar } from '../../protocol/adapter/timeline';
import { count, svg } from '../dom';
import { brief, briefWithin } from '../tensor/parts';
import { type Column, middle } from './columns';
import { across, type Band, type Canvas, flag, gutterLabel } from './plot';
import { lackOf, line, measuredText, valueOf, verticalScale } from './values';

const MOST_SCALARS = 4;
const ROW = 18;

function scalarBand(canvas: Canvas, { key, role, where }: Scalar, height: number): Band {
  const { store, columns, current, x } = canvas;
  const measuredAt = (step: number) => store.data('scalars', step)?.find((each) => each.key === key)?.measured;
  const valueAt = (step: number) => valueOf(measuredAt(step));
  const finiteIn = ({ steps }: Column) => steps.map(valueAt).filter((value): value is number => Number.isFinite(value));
  const brokenIn = ({ steps }: Column) => steps.find((step) => !Number.isFinite(valueAt(step) ?? 0));
  const isUnknown = (step: number) =>
    'error' in (store.entry('scalars', step) ?? {}) || 'reason' in (measuredAt(step) ?? {});
  const summaries = columns.all.map((column) => {
    const values = finiteIn(column);
    const mean = values.reduce((sum, value) => sum + value / values.length, 0);
    return values.length > 0 ? { min: Math.min(...values), max: Math.max(...values), mean } : undefined;
  });
  const { y, guides } = verticalScale(
    canvas,
    summaries.flatMap((each) => (each ? [each.min, each.max] : [])),
    8,
    height - 8,
  );
  const marks = columns.all.flatMap((column, i) => {
    const { min = 0, max = 0 } = summaries[i] ?? {};
    return [
      ...(min < max
        ? [svg('rect', { class: 'spread', ...across(canvas, column), y: y(max), height: y(min) - y(max) })]
        : []),
      ...(brokenIn(column) !== undefined ? [flag(canvas, column, 8, 'broken')] : []),
      ...(column.steps.some(isUnknown) ? [flag(canvas, column, height / 2, 'unknown')] : []),
    ];
  });
  const points = columns.all.map((column, i) => summaries[i] && ([x(middle(column)), y(summaries[i].mean)] as const));
  const now = current === undefined ? undefined : valueAt(current);
  const labels = [
    gutterLabel(role, 8),
    ...(now === undefined ? [] : [gutterLabel(brief(now), 23, { className: 'current' })]),
    ...(where && height > 50 ? [gutterLabel(where, 38, { room: 14, keepEnd: true, className: '' })] : []),
  ];
  const name = where ? `${role} (${where})` : role;
  return {
    name: role,
    height,
    shapes: [...guides, ...marks, ...line(points, 'series'), ...labels],
    notable: brokenIn,
    tip(column) {
      const [broken, summary] = [brokenIn(column), summaries[columns.all.indexOf(column)]];
      const step = broken ?? column.steps[0]!;
      const isSeveral = column.steps.length > 1;
      if (isSeveral && summary && broken === undefined)
        return `${name}: ${[summary.min, summary.max].map(briefWithin(summary.min, summary.max)).join(' to ')}`;
      const measured = measuredAt(step);
      const text = measured ? measuredText(measured) : (lackOf(canvas, 'scalars', step) ?? 'not computed');
      return `${name}: ${text}${isSeveral ? ` in step ${step}` : ''}`;
    },
  };
}

function hitBand(canvas: Canvas, label: string, index: number): Band {
  const { store, columns, x } = canvas;
  const hitsAt = (step: number) => store.data('hits', step)?.[index];
  const firstHit = ({ steps }: Column) => steps.find((step) => hitsAt(step)?.count);
  const doubtIn = ({ steps }: Column) =>
    steps
      .map((step) => hitsAt(step)?.unchecked ?? (store.entry('hits', step) && lackOf(canvas, 'hits', step)))
      .find(Boolean);
  const isRead = ({ steps }: Column) => steps.every((step) => store.entry('hits', step));
  const shapes = columns.all.flatMap((column) => {
    const centre = x(middle(column));
    if (firstHit(column) !== undefined) return svg('path', { class: 'hit', d: `M${centre} 4l5 5l-5 5l-5 -5z` });
    if (doubtIn(column)) return flag(canvas, column, ROW / 2, 'unknown');
    return isRead(column) ? svg('rect', { class: 'clear', ...across(canvas, column), y: ROW / 2, height: 1 }) : [];
  });
  return {
    name: 'hits',
    height: ROW,
    shapes: [gutterLabel(label, ROW / 2), ...shapes],
    notable: firstHit,
    tip(column) {
      const total = column.steps.reduce((sum, step) => sum + (hitsAt(step)?.count ?? 0), 0);
      const doubt = doubtIn(column);
      const caveat = doubt ? `\nNot all could be checked: ${doubt}` : isRead(column) ? '' : ' so far';
      return `${label}: ${count(total, 'hit')}${caveat}`;
    },
  };
}

function noteBand(text: string): Band {
  return { name: 'note', height: ROW, shapes: [svg('text', { x: 12, y: 12 }, text)], tip: () => undefined };
}

export function stripBands(canvas: Canvas): Band[] {
  const { store, columns } = canvas;
  const scalars = new Map<string, Scalar>();
  for (const step of columns.steps) {
    for (const scalar of store.data('scalars', step) ?? []) scalars.set(scalar.key, scalar);
  }
  const rules = columns.steps.map((step) => store.data('hits', step)).find(Boolean) ?? [];
  const ordered = [...scalars.values()].sort((a, b) => a.role.localeCompare(b.role) || a.key.localeCompare(b.key));
  const lack = lackOf(canvas, 'scalars', columns.steps[0]!);
  const more = ordered.length - MOST_SCALARS;
  return [
    ...ordered.slice(0, MOST_SCALARS).map((scalar) => scalarBand(canvas, scalar, ordered.length > 2 ? 40 : 60)),
    ...(more > 0 ? [noteBand(`${count(more, 'more result')} not drawn`)] : []),
    ...(ordered.length === 0 ? [noteBand(lack ?? 'No loss: the compiled code returns no single number.')] : []),
    ...rules.map(({ label }, index) => hitBand(canvas, label, index)),
  ];
}
