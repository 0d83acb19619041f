/** The only module that knows the component toolkit, so that it can be swapped here. */
import {
  Button,
  Dropdown,
  Option,
  provideVSCodeDesignSystem,
  vsCodeButton,
  vsCodeDropdown,
  vsCodeOption,
} from '@vscode/webview-ui-toolkit';
import { fill } from './dom';
import { icon, type IconName } from './icons';

provideVSCodeDesignSystem().register(vsCodeButton(), vsCodeDropdown(), vsCodeOption());

export type Control = HTMLElement & { disabled: boolean };

export function iconButton(name: IconName, label: string, onClick: () => void): Control {
  const button = fill(new Button(), { appearance: 'icon', 'aria-label': label, title: label }, [icon(name)]);
  button.addEventListener('click', () => {
    if (!button.disabled) onClick();
  });
  return button;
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
