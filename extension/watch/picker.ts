/** Asks for a watchpoint: first its kind, then its thresholds. */
import * as vscode from 'vscode';
import { UserError } from '../../analyzer/common/errors';
import { parseExpression } from '../../analyzer/tensor/expression/parser';
import { type Preset, PRESETS, type Target } from '../../analyzer/watch/presets';
import { isWatchpointText, parseWatchpoint, settingsOf } from '../../analyzer/watch/watchpoint';

const HEADINGS: Readonly<Record<Target, string>> = {
  tensor: 'Tensors',
  weight: 'Weights',
  gradient: 'Gradients',
  activation: 'Activations',
};

interface Choice extends vscode.QuickPickItem {
  readonly preset?: Preset;
}

function choices(): Choice[] {
  return Object.entries(HEADINGS).flatMap(([target, label]): Choice[] => [
    { label, kind: vscode.QuickPickItemKind.Separator },
    ...PRESETS.filter((preset) => preset.target === target).map((preset) => ({
      preset,
      label: preset.label,
      description: parseWatchpoint(preset.name).text,
    })),
  ]);
}

function whyInvalid(text: string, parse: (text: string) => unknown = parseWatchpoint): string | undefined {
  try {
    parse(text);
    return undefined;
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}

/** The first number is selected, so that typing replaces the threshold. */
function editThresholds(title: string, preset: Preset): Thenable<string | undefined> {
  const settings = settingsOf(preset);
  const own = parseWatchpoint(preset.name).text;
  const defaults = settings.flatMap((one) => (one.default === undefined ? [] : `${one.name}=${one.default}`));
  const value = own.includes('(') ? own : `${own}(${defaults.join(', ')})`;
  const number = /(?<==)[^,)]+/.exec(value);
  const start = number?.index ?? value.length - 1;
  return vscode.window.showInputBox({
    title,
    value,
    valueSelection: [start, start + (number?.[0].length ?? 0)],
    prompt: `Settings: ${settings.map(({ name }) => name).join(', ')}.`,
    validateInput: (text) => whyInvalid(text),
  });
}

export const askExpression = (title: string, value?: string): Thenable<string | undefined> =>
  vscode.window.showInputBox({
    title,
    value,
    placeHolder: 'abs(result).max() > 1e4 and step > 2',
    validateInput: (text) =>
      text.trim() ? whyInvalid(text, isWatchpointText(text) ? parseWatchpoint : parseExpression) : undefined,
  });

/** The watchpoint's text. `other` is a first choice that stands for the empty text. Undefined if the user cancels. */
export async function pickWatchpoint(title: string, other?: vscode.QuickPickItem): Promise<string | undefined> {
  const choice = await vscode.window.showQuickPick<Choice>([...(other ? [other] : []), ...choices()], {
    title,
    placeHolder: 'Stop when…',
    matchOnDescription: true,
  });
  const preset = choice?.preset;
  if (!preset) return choice && '';
  const text = settingsOf(preset).length > 0 ? await editThresholds(title, preset) : preset.name;
  return text && parseWatchpoint(text).text;
}
