/** The choice of axes, and a slider for each axis that is not on screen. */
import { dropdown } from '../controls';
import { html } from '../dom';
import { type Layout, ROLES } from './layout';
import { Slot } from './parts';
import type { Change, Settings } from './settings';

const ROLE_NAMES = { rows: 'Rows', columns: 'Columns', channels: 'Channels' };

export class Axes {
  private readonly roles = new Slot('roles');
  private readonly sliders = new Slot('sliders');
  readonly element = html('div', { class: 'row axes' }, this.roles.element, this.sliders.element);
  private layout?: Layout;

  constructor(private readonly change: Change) {}

  draw({ mode }: Settings, layout?: Layout): void {
    this.layout = layout;
    const kept = layout && mode !== 'Histogram' ? layout.kept : [];
    this.element.hidden = kept.length === 0;
    const hasChannels = (mode === 'Channels' || mode === 'Image') && kept.length > 2;
    const roles = ROLES.filter((role) => layout && (role !== 'channels' || hasChannels));
    this.roles.show([roles, layout?.axes, layout?.roles], () => roles.map((role) => this.chooser(layout!, role)));

    const isShown = (axis: number): boolean => {
      const role = layout!.roleOf(axis);
      if (role !== 'channels') return role !== undefined;
      return mode === 'Channels' || (mode === 'Image' && [3, 4].includes(layout!.size(role)));
    };
    const hidden = kept.filter((axis) => !isShown(axis) && layout!.axes[axis]!.size > 1);
    this.sliders.show([hidden, layout?.axes], () => hidden.map((axis) => this.slider(layout!, axis)));
    this.sliders.element.querySelectorAll('input').forEach((input, i) => {
      const [{ first, step }, at] = [layout!.axes[hidden[i]!]!, layout!.cursor[hidden[i]!]!];
      input.value = String(at);
      input.nextElementSibling!.textContent = input.ariaValueText = String(first + step * at);
    });
  }

  private chooser(layout: Layout, role: (typeof ROLES)[number]): HTMLElement {
    const choices = [
      ...layout.kept,
      ...(layout.kept.length < 2 || layout.roles[role] === undefined ? [undefined] : []),
    ];
    const names = choices.map((axis) => (axis === undefined ? 'none' : `axis ${axis}`));
    const list = dropdown(`Axis of the ${role}`, names, choices.indexOf(layout.roles[role]), (index) => {
      const axis = choices[index];
      // A vector that leaves one direction takes the other.
      const turned = { [role === 'rows' ? 'columns' : 'rows']: layout.kept[0] };
      this.change({ roles: axis === undefined ? turned : layout.assign(role, axis), anchor: undefined });
    });
    return html('span', { class: 'field' }, ROLE_NAMES[role], list);
  }

  private slider({ axes }: Layout, axis: number): HTMLElement {
    const input = html('input', { type: 'range', min: 0, max: axes[axis]!.size - 1, title: `Index on axis ${axis}` });
    input.addEventListener('input', () =>
      this.change({ cursor: this.layout?.cursor.with(axis, input.valueAsNumber) ?? [] }),
    );
    return html('label', { class: 'field' }, `Axis ${axis}`, input, html('code'));
  }
}
