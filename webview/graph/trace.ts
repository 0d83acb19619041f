/** Draws an origin trace as a path, and says what of it lies outside the graph run on show. */
import type { NodeLink } from '../../protocol/pages/addresses';
import { iconButton } from '../controls';
import { count, html, linkButton } from '../dom';
import type { Canvas } from './drawing/canvas';
import type { GraphHost } from './host';
import type { TraceStop } from '../../protocol/pages/graph';
import type { GraphView } from './scene/view';

export class TracePath {
  private readonly text = html('span', { class: 'keys' });
  readonly element: HTMLElement;
  /** Origin first. */
  stops: readonly TraceStop[] = [];
  private requests = 0;

  constructor(
    private readonly host: GraphHost,
    private readonly canvas: Canvas,
    private readonly goTo: (link: NodeLink) => void,
  ) {
    const close = iconButton('close', 'Hide the origin trace', () => {
      this.stops = [];
      void this.show(undefined);
    });
    this.element = html('footer', { class: 'strip trace', hidden: true }, this.text, close);
  }

  async show(view: GraphView | undefined): Promise<void> {
    const { stops, canvas, element } = this;
    const request = ++this.requests;
    if (!view || stops.length === 0) {
      if (!element.hidden) canvas.mark({ trace: [] });
      element.hidden = true;
      return;
    }
    const { at } = view;
    const here = stops.flatMap(({ rank, step, graph, node }, number) =>
      rank === at.rank && step === at.step && graph === view.graph ? [{ node, number }] : [],
    );
    const links = await this.host.request('links', { at, nodes: here.map(({ node }) => node) });
    if (request !== this.requests) return;
    const trace = links.map((link, position) => ({ ...link, number: here[position]?.number ?? 0 }));
    canvas.mark({ trace });

    const [first, last] = [trace[0], trace.at(-1)];
    const linkTo = (link: NodeLink) => linkButton(link.title, 'Select this node', () => this.goTo(link));
    const elsewhere = stops.length - here.length;
    const start = first?.number === 0 ? '' : `starts in step ${stops[0]?.step}, `;
    element.hidden = false;
    this.text.replaceChildren(
      html('strong', {}, 'Origin trace'),
      html('span', {}, first && linkTo(first), ...(last && last !== first ? [' → ', linkTo(last)] : [])),
      html(
        'span',
        { class: 'muted' },
        elsewhere > 0 ? `${start}${count(elsewhere, 'op')} in other steps or graphs` : count(stops.length, 'op'),
      ),
    );
  }
}
