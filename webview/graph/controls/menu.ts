/** A menu that pops up at a point, for the mouse and the keyboard. */
import { html } from '../../dom';
import { icon } from '../../icons';
import type { Point } from '../scene/geometry';

export interface MenuItem {
  readonly label: string;
  /** The key that does the same. */
  readonly key?: string;
  /** Present on an item that is on or off. */
  readonly checked?: boolean;
  readonly run: () => void;
}

/** Sections of items. Items that are false or absent are left out, and so are empty sections. */
export type Menu = readonly (readonly (MenuItem | false | undefined)[])[];

export function below(element: Element): Point {
  const { x, bottom } = element.getBoundingClientRect();
  return { x, y: bottom + 2 };
}

export function showMenu(sections: Menu, { x, y }: Point): void {
  const opener = document.activeElement as HTMLElement | null;
  const menu = html('div', { class: 'menu', role: 'menu', tabindex: -1 });
  let isOpen = true;
  const close = (refocus: boolean): void => {
    if (!isOpen) return;
    isOpen = false;
    menu.remove();
    if (refocus) opener?.focus({ preventScroll: true });
  };
  const rowOf = ({ label, key, checked, run }: MenuItem): HTMLElement => {
    const role = checked === undefined ? 'menuitem' : 'menuitemcheckbox';
    const row = html('button', { role, 'aria-checked': checked, tabindex: -1 }, icon('check'), label);
    if (key) row.append(html('kbd', { 'aria-hidden': true }, key));
    row.addEventListener('pointermove', () => row.focus());
    row.addEventListener('click', () => {
      close(true);
      run();
    });
    return row;
  };
  const groups = sections.map((items) => items.flatMap((item) => (item ? [rowOf(item)] : [])));
  const rows = groups.flat();
  menu.append(...groups.flatMap((group) => (group.length > 0 ? [html('div', { role: 'group' }, ...group)] : [])));
  menu.addEventListener('focusout', ({ relatedTarget }) => menu.contains(relatedTarget as Node | null) || close(false));
  menu.addEventListener('contextmenu', (event) => event.preventDefault());
  menu.addEventListener('keydown', (event) => {
    event.stopPropagation();
    const position = rows.indexOf(event.target as HTMLElement);
    const moves: Record<string, number> = { ArrowDown: position + 1, ArrowUp: position - 1, Home: 0, End: -1 };
    const next = moves[event.key];
    if (next !== undefined) rows.at(next % rows.length)?.focus();
    else if (event.key === 'Escape' || event.key === 'Tab') close(true);
    else return;
    event.preventDefault();
  });

  document.body.append(menu);
  menu.style.left = `${Math.max(0, Math.min(x, innerWidth - menu.offsetWidth - 4))}px`;
  menu.style.top = `${Math.max(0, Math.min(y, innerHeight - menu.offsetHeight - 4))}px`;
  (rows.find((row) => row.role === 'menuitem' || row.ariaChecked === 'true') ?? rows[0])?.focus();
}
