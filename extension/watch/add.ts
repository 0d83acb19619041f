/** Sets watchpoints as the editor's own breakpoints, so that they are listed, edited and kept like any other. */
import * as vscode from 'vscode';

/** The picker brings the conditions and their parser with it. */
const pickWatchpoint = async (title: string, other?: vscode.QuickPickItem) =>
  (await import('./picker')).pickWatchpoint(title, other);

/** What the gutter's menu passes. The line counts from 1. */
interface GutterPlace {
  readonly uri: vscode.Uri;
  readonly lineNumber: number;
}

function placeOf(given?: Partial<GutterPlace>): GutterPlace | undefined {
  if (given?.uri && given.lineNumber) return { uri: given.uri, lineNumber: given.lineNumber };
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.languageId !== 'python') return undefined;
  return { uri: editor.document.uri, lineNumber: editor.selection.active.line + 1 };
}

const askExpression = async (title: string, value?: string) => (await import('./picker')).askExpression(title, value);

/** On the clicked line, or else the cursor's. A breakpoint that is there already keeps its other options. */
export async function addLineWatchpoint(given?: Partial<GutterPlace>): Promise<void> {
  const place = placeOf(given);
  if (!place) return addRunWatchpoint();
  const line = place.lineNumber - 1;
  const old = vscode.debug.breakpoints.filter(
    (point) =>
      point instanceof vscode.SourceBreakpoint &&
      point.location.uri.toString() === place.uri.toString() &&
      point.location.range.start.line === line,
  );
  const title = `Add Watchpoint on Line ${place.lineNumber}`;
  const picked = await pickWatchpoint(title, { label: 'Expression...', description: 'any condition on the variables' });
  const condition = picked === '' ? await askExpression(title, old[0]?.condition) : picked;
  if (!condition) return;
  const location = new vscode.Location(place.uri, new vscode.Position(line, 0));
  vscode.debug.removeBreakpoints(old);
  vscode.debug.addBreakpoints([
    new vscode.SourceBreakpoint(location, true, condition, old[0]?.hitCondition, old[0]?.logMessage),
  ]);
}

export async function addRunWatchpoint(): Promise<void> {
  const text = await pickWatchpoint('Add Watchpoint on the Whole Run');
  if (text) vscode.debug.addBreakpoints([new vscode.FunctionBreakpoint(text)]);
}

export async function addNodeWatchpoint({ name }: { readonly name: string }): Promise<void> {
  const condition = await pickWatchpoint(`Add Watchpoint on ${name}`, { label: 'Each time it runs' });
  if (condition === undefined) return;
  vscode.debug.addBreakpoints([new vscode.FunctionBreakpoint(name, true, condition || undefined)]);
}
