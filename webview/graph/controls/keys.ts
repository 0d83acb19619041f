/** The keyboard on the picture: the keys of a tree view, and those for the data flow, panning and zooming. */
import type { Canvas } from '../drawing/canvas';
import { handleOf, visibleShape, type Shape } from '../scene/scene';
import { ZOOM_STEP } from '../drawing/viewport';
import type { Point } from '../scene/geometry';

const PAN_PIXELS = 80;

export interface KeyActions {
  activate(shape: Shape): void;
  showMenu(shape: Shape, point: Point): void;
  /** Selects a node's first producer or consumer. */
  walk(shape: Shape, side: 'inputs' | 'outputs'): void;
  showNeighbourhood(shape: Shape): void;
  unpack(shape: Shape): void;
  /** Leaves a neighbourhood, or a group that is shown alone. */
  widen(): void;
}

export function bindKeys(canvas: Canvas, actions: KeyActions): void {
  canvas.surface.addEventListener('keydown', (event) => {
    const { cursor } = canvas;
    // Some layouts need AltGr, which reads as Ctrl with Alt, or Option for a bracket.
    const isChord = (event.ctrlKey || event.metaKey || event.altKey) && !'[]'.includes(event.key);
    if (!cursor || isChord || event.metaKey || (event.ctrlKey && !event.altKey)) return;
    const keys = keysAt(canvas, cursor, actions, event.target as Element);
    const action = (event.shiftKey && keys[`Shift+${event.key}`]) || keys[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  });
}

function keysAt(canvas: Canvas, cursor: Shape, actions: KeyActions, target: Element): Record<string, () => void> {
  const { scene, viewport } = canvas;
  const order = [...scene.shapes.values()];
  const position = order.indexOf(cursor);
  const goTo = (shape: Shape | undefined): void => {
    if (!shape) return;
    canvas.moveCursor(shape, true);
    viewport.reveal(handleOf(shape));
  };
  const pan = (x: number, y: number) => () => {
    const distance = PAN_PIXELS / viewport.transform.k;
    viewport.shift(-x * distance, -y * distance);
  };
  const activate = () => actions.activate(cursor);
  const showMenu = (): void => {
    const { x, width, bottom } = target.getBoundingClientRect();
    actions.showMenu(cursor, { x: x + width / 2, y: bottom });
  };
  const isClosedGroup = cursor.item.kind === 'group' && !cursor.open;
  return {
    ArrowDown: () => goTo(order[position + 1]),
    ArrowUp: () => goTo(order[position - 1]),
    ArrowRight: isClosedGroup ? activate : () => goTo(order[position + 1]),
    ArrowLeft: cursor.open ? activate : () => goTo(visibleShape(scene, cursor.path.slice(0, -1))),
    Home: () => goTo(order[0]),
    End: () => goTo(order.at(-1)),
    Enter: activate,
    ' ': activate,
    '*': () => actions.unpack(cursor),
    '[': () => actions.walk(cursor, 'inputs'),
    ']': () => actions.walk(cursor, 'outputs'),
    n: () => actions.showNeighbourhood(cursor),
    Backspace: () => actions.widen(),
    ContextMenu: showMenu,
    'Shift+F10': showMenu,
    'Shift+ArrowUp': pan(0, -1),
    'Shift+ArrowDown': pan(0, 1),
    'Shift+ArrowLeft': pan(-1, 0),
    'Shift+ArrowRight': pan(1, 0),
    '+': () => viewport.zoomBy(ZOOM_STEP),
    '=': () => viewport.zoomBy(ZOOM_STEP),
    '-': () => viewport.zoomBy(1 / ZOOM_STEP),
    '0': () => viewport.fit(scene.bounds),
  };
}
