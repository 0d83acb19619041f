/** What the features of one connection share: documents, settings, the Python files and the diagnostics. */
import { EventEmitter } from 'node:events';
import path from 'node:path';
import {
  type ClientCapabilities,
  type Connection,
  DidChangeConfigurationNotification,
  DidChangeWatchedFilesNotification,
  MessageType,
  ShowMessageNotification,
  TextDocuments,
} from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import type { Parser } from 'web-tree-sitter';
import { isWithin } from '../analyzer/common/paths';
import { causeOf } from '../analyzer/common/errors';
import { ensure } from '../analyzer/common/collections';
import { Diagnostics } from './diagnostics';
import { pathOf } from './features/convert';
import { PIN_FILES } from './lint/version';
import type { Settings } from '../protocol/language';
import { projectRootOf, PYTHON_FILE, Workspace } from './workspace';
import type { Router } from './router';

const WATCHERS = ['*.py', ...PIN_FILES].map((name) => ({ globPattern: `**/${name}` }));

interface Events {
  /** A Python file was opened, edited, closed or changed on disk. */
  python: [];
  /** The settings or the folders changed. */
  reset: [];
  shutdown: [];
}

export class Session extends EventEmitter<Events> {
  readonly documents = new TextDocuments(TextDocument);
  readonly diagnostics: Diagnostics;
  /** By the folder of the project. */
  private readonly workspaces = new Map<string, Workspace>();

  constructor(
    readonly connection: Connection,
    readonly router: Router,
    private readonly parser: Parser,
    readonly client: ClientCapabilities,
    public roots: readonly string[],
    public settings: Settings,
  ) {
    super();
    this.diagnostics = new Diagnostics(connection, this.documents);
    this.documents.onDidChangeContent(({ document }) => this.edit(document, document.getText()));
    this.documents.onDidClose(({ document }) => this.edit(document, undefined));
    this.documents.listen(connection);
    connection.onDidChangeConfiguration(({ settings }) =>
      this.attempt(this.configure((settings as { graphstep?: Settings } | null)?.graphstep)),
    );
    connection.onDidChangeWatchedFiles(({ changes }) => {
      // Any other file pins the MindSpore version, and a folder may have held any source.
      if (!changes.every(({ uri }) => PYTHON_FILE.test(uri))) return this.startOver();
      for (const file of changes.flatMap(({ uri }) => pathOf(uri) ?? [])) {
        for (const workspace of this.workspaces.values()) workspace.forget(file);
      }
      this.emit('python');
    });
  }

  /** Asks the client to tell of changes, as far as it can. The protocol allows that only after `initialized`. */
  subscribe(): void {
    const { connection } = this;
    const { workspaceFolders, didChangeWatchedFiles, didChangeConfiguration } = this.client.workspace ?? {};
    if (workspaceFolders) {
      connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
        const kept = this.roots.filter((root) => !removed.some(({ uri }) => pathOf(uri) === root));
        this.roots = [...kept, ...added.flatMap(({ uri }) => pathOf(uri) ?? [])];
        this.startOver();
      });
    }
    if (didChangeWatchedFiles?.dynamicRegistration) {
      this.attempt(connection.client.register(DidChangeWatchedFilesNotification.type, { watchers: WATCHERS }));
    }
    // A client that gave its settings unasked also sends their changes.
    if (Object.keys(this.settings).length > 0) return;
    if (didChangeConfiguration?.dynamicRegistration) {
      this.attempt(connection.client.register(DidChangeConfigurationNotification.type, undefined));
    }
    this.attempt(this.configure(undefined));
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
    const root = this.roots.find((folder) => isWithin(folder, file)) ?? projectRootOf(path.dirname(file));
    return ensure(this.workspaces, root, () => {
      const workspace = new Workspace([root], this.parser);
      for (const [open, text] of this.openPython()) if (isWithin(root, open)) workspace.edit(open, text);
      return workspace;
    });
  }

  refreshHints(): void {
    if (this.client.workspace?.inlayHint?.refreshSupport) this.attempt(this.connection.languages.inlayHint.refresh());
  }

  warn(message: string): void {
    void this.connection.sendNotification(ShowMessageNotification.type, { type: MessageType.Warning, message });
  }

  /** A client may refuse any request, and the server goes on without it. */
  private attempt(request: Promise<unknown>): void {
    request.catch((error: unknown) => this.connection.console.warn(`The client refused a request: ${causeOf(error)}`));
  }

  /** Takes the settings that the client sent or, if it sent none, asks for them. */
  private async configure(sent: Settings | undefined): Promise<void> {
    const asks = !sent && this.client.workspace?.configuration;
    const given = asks ? ((await this.connection.workspace.getConfiguration('graphstep')) as Settings | null) : sent;
    if (!given) return;
    this.settings = given;
    this.emit('reset');
  }

  private startOver(): void {
    this.workspaces.clear();
    this.emit('reset');
  }

  private edit(document: TextDocument, text: string | undefined): void {
    const file = pythonPath(document);
    if (!file) return;
    for (const [root, workspace] of this.workspaces) if (isWithin(root, file)) workspace.edit(file, text);
    this.emit('python');
  }
}

const pythonPath = ({ languageId, uri }: TextDocument): string | undefined =>
  languageId === 'python' ? pathOf(uri) : undefined;
