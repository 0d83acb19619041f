/** The only module that knows the component toolkit, so that it can be swapped here. */
import {
  Button,
  Checkbox,
  Dropdown,
  Option,
  provideVSCodeDesignSystem,
  TextField,
  vsCodeButton,
  vsCodeCheckbox,
  vsCodeDropdown,
  vsCodeOption,
  vsCodeTextField,
} from '@vscode/webview-ui-toolkit';
import { fill } from './dom';
import { icon, type IconName } from './icons';

provideVSCodeDesignSystem().register(
  vsCodeButton(),
  vsCodeCheckbox(),
  vsCodeDropdown(),
  vsCodeOption(),
  vsCodeTextField(),
);

export type Control = HTMLElement & { disabled: boolean };

function onPress(button: Button, onClick: () => void): Control {
  button.addEventListener('click', () => {
    if (!button.disabled) onClick();
  });
  return button;
}

export function iconButton(name: IconName, label: string, onClick: () => void): Control {
  return onPress(fill(new Button(), { appearance: 'icon', 'aria-label': label, title: label }, [icon(name)]), onClick);
}

export function textButton(text: string, onClick: () => void): Control {
  return onPress(fill(new Button(), { appearance: 'secondary' }, [text]), onClick);
}

export function checkbox(text: string, checked: boolean, onChange: (checked: boolean) => void): Control {
  const box = fill(new Checkbox(), { checked: checked ? '' : undefined }, [text]);
  box.addEventListener('change', () => onChange(box.checked));
  return box;
}

/** Fires `input` at each keystroke, and `change` on Enter or on losing the focus. */
export function textField(label: string, placeholder = label): Control & { value: string } {
  const field = fill(new TextField(), { title: label, placeholder }, []);
  // When a field joins the page, the toolkit names it "Text field".
  queueMicrotask(() => field.setAttribute('aria-label', label));
  return field;
}

export function dropdown(
  label: string,
  choices: readonly string[],
  chosen: number,
  onChoose: (index: number) => void,
): Control {
  const options = choices.map((text, index) =>
    fill(new Option(), { value: index, selected: index === chosen ? '' : undefined }, [text]),
  );
  const list = fill(new Dropdown(), { 'aria-label': label, title: label }, options);
  list.addEventListener('change', () => onChoose(list.selectedIndex));
  return list;
}
