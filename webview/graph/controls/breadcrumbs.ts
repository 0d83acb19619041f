/** The strip that says which part of the graph is shown, and which groups lie around the cursor. */
import type { ItemPath } from '../../../protocol/pages/addresses';
import { iconButton } from '../../controls';
import { count, html } from '../../dom';
import { icon } from '../../icons';
import type { Explorer } from '../explorer';
import type { Attempt } from '../host';
import { below, showMenu } from './menu';
import type { GraphView, Neighbourhood } from '../scene/view';

const DEEPEST = 9;

export class Breadcrumbs {
  readonly element = html('nav', { class: 'strip breadcrumbs', 'aria-label': 'Breadcrumbs' });

  constructor(
    private readonly explorer: Explorer,
    private readonly attempt: Attempt,
  ) {}

  show(): void {
    const { element } = this;
    const { view, canvas } = this.explorer;
    if (!view) return element.replaceChildren();
    const focused = element.contains(document.activeElement) && document.activeElement?.getAttribute('title');
    const parts = view.neighbourhood ? this.around(view.neighbourhood) : this.trail(view, canvas.cursor?.path ?? []);
    element.replaceChildren(...parts);
    element.scrollLeft = element.scrollWidth;
    if (focused) (parts.find(({ title }) => title === focused) ?? parts[0])?.focus();
  }

  private trail(view: GraphView, path: ItemPath): HTMLElement[] {
    const { explorer, attempt } = this;
    const { only } = view.arrangement;
    const pass = view.passes.find(({ id }) => id === only[0]);
    const choose = (): void => {
      const all = { label: 'All passes', checked: only.length === 0, run: () => attempt(explorer.showOnly([])) };
      const each = view.passes.map(({ id, title }) => ({
        label: title,
        checked: id === pass?.id,
        run: () => attempt(explorer.showOnly([id])),
      }));
      showMenu([[all], each], below(first));
    };
    const first =
      view.passes.length > 0
        ? crumb('Choose the passes to show', choose, pass?.title ?? 'All passes', icon('down'))
        : crumb('Show the whole graph', () => attempt(explorer.showOnly([])), 'Graph');
    const rest = path.flatMap((id, depth) => {
      const group = view.groups.known.get(id);
      if (!group || group === pass) return [];
      const here = path.slice(0, depth + 1);
      const isOutside = here.length < only.length;
      const go = () => (isOutside ? attempt(explorer.showOnly(here)) : explorer.focusOn(here));
      const button = crumb(`${isOutside ? 'Show all of' : 'Go to'} ${group.title}`, go, group.title);
      button.classList.toggle('only', here.length === only.length);
      return [html('span', { class: 'step' }, icon('right')), button];
    });
    return [first, ...rest];
  }

  private around({ centre, depth, isCut }: Neighbourhood): HTMLElement[] {
    const { explorer, attempt } = this;
    const reach = (to: number) => () => attempt(explorer.showNeighbourhood(centre, Math.max(1, Math.min(DEEPEST, to))));
    return [
      crumb('Leave the neighbourhood', () => attempt(explorer.widen()), icon('left'), 'Back'),
      html(
        'span',
        { class: 'around' },
        `Within ${count(depth, 'edge')} of `,
        html('strong', {}, centre.title),
        isCut && ', nearest only',
      ),
      iconButton('zoomOut', 'Show fewer neighbours', reach(depth - 1)),
      iconButton('zoomIn', 'Show more neighbours', reach(depth + 1)),
    ];
  }
}

function crumb(title: string, onClick: () => void, ...children: (Node | string)[]): HTMLElement {
  const button = html('button', { class: 'crumb', title }, ...children);
  button.addEventListener('click', onClick);
  return button;
}
