import { stripVTControlCharacters } from 'node:util';
import * as vscode from 'vscode';
import { tokenAt } from '../pointing';
import { activeReplay } from '../session';

/** A tensor's line begins with its type and shape. */
const TENSOR_LINE = /^\w+ \(/;

/** The editor's hover, which Alt swaps in for the debugger's, and which unlike that one can hold links. */
export const tensorHover: vscode.HoverProvider = {
  async provideHover(document, position) {
    const session = activeReplay();
    const pointer = (await tokenAt(document, position).catch(() => undefined))?.pointer;
    if (!session || !pointer) return undefined;
    const { expression, frameId, file } = pointer;
    const evaluation = { expression, frameId, context: 'hover', source: { path: file } };
    const { result } = (await session.customRequest('evaluate', evaluation)) as { result: string };
    const summary = stripVTControlCharacters(result).split('\n')[0]!;
    if (!TENSOR_LINE.test(summary)) return undefined;
    // Markdown would take a parenthesis for the end of the link.
    const query = encodeURIComponent(JSON.stringify([pointer])).replace(/[()]/g, (c) => (c === '(' ? '%28' : '%29'));
    const links = new vscode.MarkdownString(
      `[Open in the tensor viewer](command:graphstep.viewTensor?${query} "Grid, heatmap and histogram") · ` +
        `[Show across steps](command:graphstep.plotTensor?${query} "Its statistics in the timeline")`,
    );
    links.isTrusted = { enabledCommands: ['graphstep.viewTensor', 'graphstep.plotTensor'] };
    return new vscode.Hover([new vscode.MarkdownString().appendCodeblock(summary, 'text'), links]);
  },
};
