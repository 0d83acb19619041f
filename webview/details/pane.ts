/** The pane that describes the selected node: its line, its tensors and its attributes. */
import type { NodeLink, SourceRange, TensorAddress } from '../../protocol/pages/addresses';
import { iconButton } from '../controls';
import { html, linkButton, type Child } from '../dom';
import type { GraphHost } from '../graph/host';
import type { ViewAddress } from '../../protocol/pages/graph';
import type { Fact, NodeDetails, TensorEntry } from '../../protocol/pages/details';
import { linkList, tensorCard, type OpenTables } from './tensor';

const UNCERTAIN =
  'This line is the one the framework recorded, and the data flow does not confirm it. ' +
  'It may be another use of the same function or cell.';

const SECOND_FORWARD = 'The compiler runs this forward operator a second time, for the backward pass to read.';

export interface DetailsActions {
  readonly goTo: (link: NodeLink) => void;
  readonly reveal: (location: SourceRange) => void;
  readonly view: (tensor: TensorAddress) => void;
  readonly showMenu: (button: HTMLElement) => void;
  readonly close: () => void;
}

export class DetailsPane {
  readonly element = html('aside', { class: 'details', 'aria-label': 'Node details', tabindex: -1, hidden: true });
  private node?: number;
  private tables: OpenTables = new Map();

  constructor(
    private readonly host: GraphHost,
    private readonly actions: DetailsActions,
  ) {}

  /** Showing the same node again, at another step, keeps the open tables at their pages. */
  show(at: ViewAddress, details: NodeDetails, hasSteps: boolean): void {
    const { host, actions, element } = this;
    const isSame = details.node === this.node;
    if (!isSame) this.tables = new Map([['output 0', { row: 0, column: 0 }]]);
    this.node = details.node;
    const scrollTop = isSame ? element.scrollTop : 0;
    element.hidden = false;
    const context = {
      host,
      at,
      tables: this.tables,
      goTo: actions.goTo,
      view: actions.view,
      width: element.clientWidth,
    };
    const menu = iconButton('more', 'Actions for this node', () => actions.showMenu(menu));
    const cards = (entries: readonly TensorEntry[]) => entries.map((entry) => tensorCard(entry, context));
    element.replaceChildren(
      html(
        'header',
        {},
        html('h2', {}, details.title),
        html('span', { class: 'muted' }, details.pass, hasSteps && ` · step ${at.step}`),
        menu,
        iconButton('close', 'Close the details', actions.close),
      ),
      this.origin(details),
      ...section('Outputs', cards(details.outputs)),
      ...section('Inputs', cards(details.inputs)),
      ...section('Attributes', details.attributes.length > 0 ? [attributeList(details.attributes)] : []),
    );
    element.scrollTop = scrollTop;
  }

  hide(): void {
    this.node = undefined;
    this.element.hidden = true;
    this.element.replaceChildren();
  }

  focus(): void {
    this.element.focus();
  }

  private origin({ name, title, location, certain, forward, backward, pass }: NodeDetails): HTMLElement {
    const line = location && `${location.file.split(/[\\/]/).at(-1)}:${location.line}`;
    return html(
      'div',
      { class: 'origin' },
      html(
        'p',
        {},
        line ? linkButton(line, location.file, () => this.actions.reveal(location)) : 'No line in your code is known.',
        ...linkList(' · gradient of ', forward ? [forward] : [], this.actions.goTo),
        ...linkList(' · backward: ', backward, this.actions.goTo),
      ),
      location && !certain && html('p', { class: 'warning' }, UNCERTAIN),
      pass === 'second forward' && html('p', { class: 'muted' }, SECOND_FORWARD),
      name !== title && html('p', { class: 'full-name muted' }, name),
    );
  }
}

function section(heading: string, children: Child[]): HTMLElement[] {
  return children.length > 0 ? [html('section', { 'aria-label': heading }, html('h3', {}, heading), ...children)] : [];
}

function attributeList(attributes: readonly Fact[]): HTMLElement {
  const rows = attributes.flatMap(({ name, text }) => [html('dt', {}, name), html('dd', {}, text)]);
  return html('dl', { class: 'attributes' }, ...rows);
}
