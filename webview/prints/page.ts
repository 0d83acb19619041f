/** The list of what `ops.Print` wrote, a page at a time. */
import { count, html, linkButton } from '../dom';
import { type Host, messageOf } from '../host';
import type { DataRequests, PageRequests, PrintEntry, PrintsState } from '../../protocol/pages/runs';
import { tensorLine } from '../runs/tensor-line';
import { Turns } from '../runs/turns';
import { Slot } from '../tensor/parts';

const PAGE = 500;

export class PrintsPage {
  private readonly header = new Slot('header');
  private readonly list = new Slot('list');
  private readonly status = html('p', { class: 'error', role: 'status', hidden: '' });
  private readonly turns = new Turns((error) => this.complain(error));
  private from: number;
  private polls = 0;

  constructor(
    root: HTMLElement,
    private readonly host: Host<PageRequests, PrintsState, { from: number }>,
  ) {
    this.from = host.restore()?.from ?? 0;
    root.append(this.header.element, this.status, this.list.element);
    host.connect(({ file }) => this.load(file));
  }

  private complain(error: unknown): void {
    Object.assign(this.status, { textContent: messageOf(error), hidden: false });
  }

  private turnTo(file: string, from: number): void {
    this.from = from;
    this.host.save({ from });
    this.list.element.scrollTop = 0;
    this.load(file);
  }

  private load(file: string): void {
    this.turns.run(this.polls++, async () => {
      const { from } = this;
      const read = await this.host.request('prints', { file, from, count: PAGE });
      // A run that starts again empties the file.
      if (from > 0 && from >= read.total) return this.turnTo(file, 0);
      this.draw(file, from, read);
    });
  }

  private draw(file: string, from: number, { total, entries, stop }: DataRequests['prints']['reply']): void {
    const last = Math.max(0, Math.ceil(total / PAGE) - 1) * PAGE;
    const pages = Object.entries({ First: 0, Previous: from - PAGE, Next: from + PAGE, Last: last });
    this.header.show([from, total, stop], () => {
      this.status.hidden = true;
      return [
        html(
          'strong',
          {},
          last > 0 ? `${from + 1} to ${from + entries.length} of ${count(total, 'value')}` : count(total, 'value'),
        ),
        ...pages
          .filter(([, start]) => start !== from && start >= 0 && start <= last)
          .map(([name, start]) => linkButton(name, `${name} page`, () => this.turnTo(file, start))),
        stop && html('span', { class: 'warning' }, stop),
      ];
    });
    this.list.show(entries, () => [html('ol', { start: from + 1 }, ...entries.map((entry) => this.row(file, entry)))]);
  }

  private row(file: string, entry: PrintEntry): HTMLElement {
    if ('text' in entry) return html('li', { class: 'text' }, entry.text);
    if ('problem' in entry) return html('li', { class: 'warning' }, entry.problem);
    const open = () => this.host.request('open', { kind: 'printed', file, index: entry.index });
    return html(
      'li',
      {},
      tensorLine(entry.tensor, () => void open().catch((error: unknown) => this.complain(error))),
    );
  }
}
