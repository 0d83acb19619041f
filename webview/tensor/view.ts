/** What the viewer's ways of showing a slice have in common. */
import type { Layout } from './layout';
import type { Summary } from '../../protocol/pages/tensor';
import type { Query } from './query';
import type { Ask, Change, Settings } from './settings';

export interface Context {
  readonly ask: Ask;
  readonly change: Change;
  readonly redraw: () => void;
}

export interface Scene {
  readonly layout: Layout;
  readonly settings: Settings;
  /** Absent until the slice has been measured. */
  readonly summary?: Summary;
  /** Grows with every jump, which is to be shown even if the cursor was already there. */
  readonly jumps: number;
}

export interface View {
  readonly element: HTMLElement;
  /** The request that the view waits for. */
  readonly query: Query<unknown>;
  draw(scene: Scene): void;
}

/** Moves the cursor. With `extend`, the selection grows from where it began. */
export function moveCursor({ layout, settings }: Scene, to: Parameters<Layout['moved']>[0], extend: boolean) {
  return { cursor: layout.moved(to), anchor: extend ? (settings.anchor ?? layout.cursor) : undefined };
}

/** What a key does to the cursor and the selection, as in a spreadsheet. `page` is the number of rows on screen. */
export function pressKey(scene: Scene, event: KeyboardEvent, page: number): Partial<Settings> | undefined {
  const { layout } = scene;
  const [row, column] = [layout.at('rows'), layout.at('columns')];
  const isFar = event.ctrlKey || event.metaKey;
  const [start, end] = [-Infinity, Infinity].map((edge) => ({ rows: edge, columns: edge }));
  if (isFar && event.key === 'a') return { cursor: layout.moved(start!), anchor: layout.moved(end!) };
  if (event.key === 'Escape') return { anchor: undefined };
  const stride = isFar ? Infinity : 1;
  const to = {
    ArrowUp: { rows: row - stride },
    ArrowDown: { rows: row + stride },
    ArrowLeft: { columns: column - stride },
    ArrowRight: { columns: column + stride },
    PageUp: isFar ? undefined : { rows: row - page },
    PageDown: isFar ? undefined : { rows: row + page },
    Home: isFar ? start : { columns: 0 },
    End: isFar ? end : { columns: Infinity },
  }[event.key];
  return to && moveCursor(scene, to, event.shiftKey);
}

/** Gives an element the keys of `pressKey`, and keeps them from the editor. */
export function onKeys(
  element: HTMLElement,
  press: (event: KeyboardEvent) => Partial<Settings> | undefined,
  change: Change,
) {
  element.addEventListener('keydown', (event) => {
    const settings = press(event);
    if (!settings) return;
    event.preventDefault();
    event.stopPropagation();
    change(settings);
  });
}
