/** The baseline's source beside the run's. It opens at a divergence, follows the replay, and has hovers of its own. */
import path from 'node:path';
import * as vscode from 'vscode';
import type { Counterpart } from '../../protocol/adapter/compare';
import { BASELINE_SCHEME, pageColumn } from '../columns';
import { activeReplay, onRestart, request } from '../session';

const isBaseline = ({ document }: vscode.TextEditor): boolean => document.uri.scheme === BASELINE_SCHEME;

export class BaselinePane implements vscode.Disposable {
  /** By the query of their URI. */
  private readonly texts = new Map<string, Counterpart & { readonly session: vscode.DebugSession }>();
  private opened = 0;
  private asked = 0;
  private current?: { readonly query: string; readonly line: number };

  private readonly mark = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor('editor.focusedStackFrameHighlightBackground'),
  });

  private readonly resources = vscode.Disposable.from(
    this.mark,
    vscode.workspace.registerTextDocumentContentProvider(BASELINE_SCHEME, {
      provideTextDocumentContent: ({ query }) => this.texts.get(query)?.text ?? '# This comparison has ended.',
    }),
    vscode.languages.registerHoverProvider(
      { scheme: BASELINE_SCHEME },
      { provideHover: (document, at) => this.hover(document, at) },
    ),
    vscode.debug.onDidChangeActiveStackItem((item) => {
      // The session may end before it answers.
      if (item instanceof vscode.DebugStackFrame) this.follow().catch(() => undefined);
    }),
    vscode.window.onDidChangeVisibleTextEditors(() => this.draw()),
    vscode.debug.onDidTerminateDebugSession((session) => this.close(session)),
    onRestart((session) => this.close(session)),
  );

  dispose(): void {
    this.resources.dispose();
  }

  private async follow(): Promise<void> {
    const session = activeReplay();
    if (session?.configuration['baseline'] === undefined) return;
    const turn = ++this.asked;
    const anywhere = vscode.window.visibleTextEditors.some(isBaseline);
    const counterpart = await request(session, 'graphstep/counterpart', { anywhere });
    if (turn !== this.asked) return;
    this.current = undefined;
    if (counterpart) await this.show(session, counterpart);
    this.draw();
  }

  private async show(session: vscode.DebugSession, counterpart: Counterpart): Promise<void> {
    const { file, line } = counterpart;
    const known = [...this.texts].find(([, text]) => text.session === session && text.file === file);
    const query = known?.[0] ?? String(++this.opened);
    this.texts.set(query, { ...counterpart, session });
    this.current = { query, line };
    const name = `/${path.win32.basename(file).replace(/ \(as it ran\)$/, '')} (baseline)`;
    const document = await vscode.workspace.openTextDocument(
      vscode.Uri.from({ scheme: BASELINE_SCHEME, path: name, query }),
    );
    const python =
      document.languageId === 'python' ? document : await vscode.languages.setTextDocumentLanguage(document, 'python');
    const viewColumn = vscode.window.visibleTextEditors.find(isBaseline)?.viewColumn ?? pageColumn();
    const editor = await vscode.window.showTextDocument(python, { viewColumn, preserveFocus: true, preview: false });
    editor.revealRange(python.lineAt(line - 1).range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }

  private draw(): void {
    for (const editor of vscode.window.visibleTextEditors.filter(isBaseline)) {
      const line = editor.document.uri.query === this.current?.query ? this.current.line : undefined;
      editor.setDecorations(this.mark, line ? [editor.document.lineAt(line - 1).range] : []);
    }
  }

  private async hover({ uri }: vscode.TextDocument, at: vscode.Position): Promise<vscode.Hover | undefined> {
    const shown = this.texts.get(uri.query);
    const place = shown && { file: shown.file, line: at.line + 1, column: at.character };
    const token = place && (await request(shown.session, 'graphstep/baselineHover', place));
    if (!token) return undefined;
    const { line, column, endLine, endColumn } = token.range;
    const text = new vscode.MarkdownString().appendCodeblock(token.text, 'text');
    return new vscode.Hover(text, new vscode.Range(line - 1, column, endLine - 1, endColumn));
  }

  private close(session: vscode.DebugSession): void {
    for (const [query, text] of this.texts) if (text.session === session) this.texts.delete(query);
    const isStale = ({ input }: vscode.Tab) =>
      input instanceof vscode.TabInputText && input.uri.scheme === BASELINE_SCHEME && !this.texts.has(input.uri.query);
    const stale = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).filter(isStale);
    if (stale.length > 0) void vscode.window.tabGroups.close(stale, true);
  }
}
