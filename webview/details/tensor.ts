/** One input or output of the selected node: its type, where it flows, its statistics and its table of values. */
import type { NodeLink, TensorAddress } from '../../protocol/pages/addresses';
import { iconButton } from '../controls';
import { html, linkButton, type Child } from '../dom';
import type { GraphHost } from '../graph/host';
import { messageOf } from '../host';
import { icon } from '../icons';
import type { ViewAddress } from '../../protocol/pages/graph';
import type { TensorEntry } from '../../protocol/pages/details';
import { ValueTable, type Corner } from './values';

const MOST_LINKS = 8;

/** The first cell on show in each open table, by side and index, such as `output 0`. */
export type OpenTables = Map<string, Corner>;

export interface TensorContext {
  readonly host: GraphHost;
  readonly at: ViewAddress;
  readonly tables: OpenTables;
  readonly goTo: (link: NodeLink) => void;
  readonly view: (tensor: TensorAddress) => void;
  /** The width of the pane, in pixels. */
  readonly width: number;
}

function nodeLink(link: NodeLink, goTo: TensorContext['goTo']): HTMLElement {
  return linkButton(link.title, `Select this node of the ${link.pass} pass`, () => goTo(link));
}

export function tensorCard(entry: TensorEntry, context: TensorContext): HTMLElement {
  const { content } = entry;
  const heading = html(
    'p',
    { class: 'heading' },
    html('span', { class: 'slot muted' }, entry.label),
    html('code', {}, content.kind === 'literal' ? content.text : entry.type),
    html('span', { class: 'flow' }, ...flow(entry, context)),
    content.kind === 'elements' && iconButton('open', 'Open in the tensor viewer', () => context.view(entry.address)),
  );
  const card = html('div', { class: 'tensor' }, heading);
  if (content.kind === 'missing') {
    card.append(html('p', { class: content.damaged ? 'warning' : 'muted' }, `Not in the dump: ${content.reason}`));
  } else if (content.kind === 'elements' || content.kind === 'statistics') {
    card.append(statistics(entry, context));
    const note = html('p', { class: 'muted' }, 'The dump holds only the statistics of this tensor.');
    card.append(content.kind === 'elements' ? values(entry, context) : note);
  }
  return card;
}

const flow = ({ address, links }: TensorEntry, { goTo }: TensorContext): Child[] =>
  linkList(address.side === 'input' ? 'from ' : 'to ', links, goTo);

/** Nothing if there are no links. */
export function linkList(lead: string, links: readonly NodeLink[], goTo: TensorContext['goTo']): Child[] {
  const shown = links.slice(0, MOST_LINKS).flatMap((link, index) => [index > 0 ? ', ' : lead, nodeLink(link, goTo)]);
  return [...shown, links.length > MOST_LINKS && ` and ${links.length - MOST_LINKS} more`];
}

function statistics({ address }: TensorEntry, { host, at }: TensorContext): HTMLElement {
  const line = html('p', { class: 'statistics muted' }, 'Reading…');
  host.request('statistics', { at, tensor: address }).then(
    (facts) =>
      line.replaceChildren(
        ...facts.flatMap(({ name, text, alarming }) => [
          html('span', { class: alarming ? 'alarming' : undefined }, `${name} `, html('code', {}, text)),
          ' ',
        ]),
      ),
    (error: unknown) => line.replaceChildren(html('span', { class: 'error' }, messageOf(error))),
  );
  return line;
}

function values({ address }: TensorEntry, { host, at, tables, width }: TensorContext): HTMLElement {
  const key = `${address.side} ${address.index}`;
  const table = new ValueTable(width, (window) => {
    tables.set(key, window);
    return host.request('values', { at, tensor: address, window });
  });
  const disclosure = html('details', {}, html('summary', {}, icon('right'), 'Values'), table.element);
  disclosure.addEventListener('toggle', () => {
    if (disclosure.open) void table.show(tables.get(key) ?? { row: 0, column: 0 });
    else tables.delete(key);
  });
  disclosure.open = tables.has(key);
  return disclosure;
}
