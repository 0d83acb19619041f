/** Small parts that the tabs share. */
import { textField } from '../controls';
import { type Child, html } from '../dom';

export function swatch(colour: string): HTMLElement {
  const element = html('span', { class: 'swatch' });
  element.style.background = colour;
  return element;
}

/** A run's name, which wraps only after its separators. */
export const runName = (name: string): HTMLElement =>
  html('span', { class: 'run-name' }, ...name.split(/(?<=[/\\_,])/).flatMap((part) => [part, html('wbr')]));

export function slider(label: string, range: { max: number; step: number }, onInput: (value: number) => void) {
  const input = html('input', { type: 'range', min: 0, ...range, 'aria-label': label });
  input.addEventListener('input', () => onInput(input.valueAsNumber));
  return input;
}

export function filterField(label: string, placeholder: string, value: string, onInput: (text: string) => void) {
  const field = textField(label, placeholder);
  field.value = value;
  field.addEventListener('input', () => onInput(field.value));
  return field;
}

/** A box that selects a run. The toolkit's own is too heavy for hundreds of rows. */
export function runBox(name: string, isSelected: boolean, onChange: (isSelected: boolean) => void): HTMLElement {
  const box = html('input', { type: 'checkbox', title: `Select ${name}`, 'aria-label': `Select ${name}` });
  box.checked = isSelected;
  box.addEventListener('change', () => onChange(box.checked));
  return box;
}

export const notice = (text: string): HTMLElement => html('p', { class: 'notice muted' }, text);

export const problemList = (problems: readonly string[]): Child[] =>
  problems.map((problem) => html('p', { class: 'warning' }, problem));
