/** What the features of one connection share: documents, settings, the Python files and the diagnostics. */
import { EventEmitter } from 'node:events';
import path from 'node:path';
import {
  type ClientCapabilities,
  type Connection,
  type Diagnostic,
  LSPErrorCodes,
  MessageType,
  ResponseError,
  ShowMessageNotification,
  TextDocuments,
} from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import type { Parser } from 'web-tree-sitter';
import { UserError } from '../analyzer/errors';
import { ensure } from '../analyzer/run/cache';
import { pathOf, uriOf } from './features/convert';
import { isInside } from './files';
import type { Requests, Settings } from './protocol';
import { projectRootOf, PYTHON_FILE, Workspace } from './python/workspace';

interface Events {
  /** A Python file was opened, edited, closed or changed on disk. */
  python: [];
  /** The settings or the folders changed. */
  reset: [];
}

/** Diagnostics by the path of their file. */
export type Diagnostics = ReadonlyMap<string, readonly Diagnostic[]>;

export class Session extends EventEmitter<Events> {
  readonly documents = new TextDocuments(TextDocument);
  /** By the folder of the project. */
  private readonly workspaces = new Map<string, Workspace>();
  private readonly diagnostics = new Map<string, Diagnostics>();

  constructor(
    readonly connection: Connection,
    private readonly parser: Parser,
    readonly client: ClientCapabilities,
    public roots: readonly string[],
    public settings: Settings,
  ) {
    super();
    this.documents.onDidChangeContent(({ document }) => this.edit(document, document.getText()));
    this.documents.onDidClose(({ document }) => this.edit(document, undefined));
    this.documents.listen(connection);
    connection.onDidChangeConfiguration((change) => {
      this.settings = (change.settings as { graphstep?: Settings } | null)?.graphstep ?? this.settings;
      this.emit('reset');
    });
    connection.onDidChangeWatchedFiles(({ changes }) => {
      for (const file of changes.flatMap(({ uri }) => pathOf(uri) ?? [])) {
        for (const workspace of this.workspaces.values()) workspace.forget(file);
      }
      // Any other watched file pins the MindSpore version.
      this.emit(changes.every(({ uri }) => PYTHON_FILE.test(uri)) ? 'python' : 'reset');
    });
  }

  followFolders(): void {
    this.connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
      const kept = this.roots.filter((root) => !removed.some(({ uri }) => pathOf(uri) === root));
      this.roots = [...kept, ...added.flatMap(({ uri }) => pathOf(uri) ?? [])];
      this.emit('reset');
    });
  }

  /** The open Python files, with their text. */
  openPython(): Map<string, string> {
    return new Map(
      this.documents.all().flatMap((document) => {
        const file = pythonPath(document);
        return file ? [[file, document.getText()]] : [];
      }),
    );
  }

  /** The project of a file: the editor's folder that holds it, or else the project around it. */
  workspaceOf(file: string): Workspace {
    const root = this.roots.find((folder) => isInside(folder, file)) ?? projectRootOf(path.dirname(file));
    return ensure(this.workspaces, root, () => {
      const workspace = new Workspace([root], this.parser);
      for (const [open, text] of this.openPython()) if (isInside(root, open)) workspace.edit(open, text);
      return workspace;
    });
  }

  /** Replaces all the diagnostics of one feature, and leaves those of the others. */
  publish(feature: string, diagnostics: Diagnostics): void {
    const files = new Set([...(this.diagnostics.get(feature)?.keys() ?? []), ...diagnostics.keys()]);
    this.diagnostics.set(feature, diagnostics);
    for (const file of files) {
      const open = this.documents.all().find(({ uri }) => pathOf(uri) === file);
      const all = [...this.diagnostics.values()].flatMap((own) => own.get(file) ?? []);
      void this.connection.sendDiagnostics({ uri: open?.uri ?? uriOf(file), diagnostics: all });
    }
  }

  /** Answers one of the server's own requests. The message of a `UserError` reaches the client as it is. */
  handle<Name extends keyof Requests>(
    name: Name,
    answer: (params: Requests[Name]['params']) => Requests[Name]['result'],
  ): void {
    this.connection.onRequest(name, (params: Requests[Name]['params']) => {
      try {
        return answer(params);
      } catch (error) {
        throw error instanceof UserError ? new ResponseError(LSPErrorCodes.RequestFailed, error.message) : error;
      }
    });
  }

  refreshHints(): void {
    if (this.client.workspace?.inlayHint?.refreshSupport) void this.connection.languages.inlayHint.refresh();
  }

  warn(message: string): void {
    void this.connection.sendNotification(ShowMessageNotification.type, { type: MessageType.Warning, message });
  }

  private edit(document: TextDocument, text: string | undefined): void {
    const file = pythonPath(document);
    if (!file) return;
    for (const [root, workspace] of this.workspaces) if (isInside(root, file)) workspace.edit(file, text);
    this.emit('python');
  }
}

const pythonPath = ({ languageId, uri }: TextDocument): string | undefined =>
  languageId === 'python' ? pathOf(uri) : undefined;
