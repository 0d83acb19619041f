/** The language server: each feature answers for the documents that it knows. */
import { fileURLToPath } from 'node:url';
import { type Connection, type InitializeParams, MarkupContent, TextDocumentSyncKind } from 'vscode-languageserver';
import { loadTreeSitter } from '../analyzer/source/python/parse';
import { version } from '../package.json';
import { assessment } from './features/assessment';
import { checks } from './features/checks';
import { errors } from './features/errors';
import type { Feature } from './features/feature';
import { irFiles } from './features/ir';
import type { Settings } from './protocol';
import { Session } from './session';

const FEATURES = [checks, assessment, errors, irFiles];

function rootsOf({ workspaceFolders, rootUri }: InitializeParams): string[] {
  const uris = workspaceFolders?.map(({ uri }) => uri) ?? (rootUri ? [rootUri] : []);
  return uris.filter((uri) => uri.startsWith('file:')).map((uri) => fileURLToPath(uri));
}

export function serve(connection: Connection): void {
  connection.onInitialize(async (params) => {
    const settings = (params.initializationOptions ?? {}) as Settings;
    const session = new Session(connection, await loadTreeSitter(), params.capabilities, rootsOf(params), settings);
    const features: Feature[] = FEATURES.map((start) => start(session));
    const { codeAction, hover } = params.capabilities.textDocument ?? {};
    connection.onCodeAction((request) => {
      const isWanted = request.context.only?.includes('quickfix') ?? true;
      return isWanted ? features.flatMap((feature) => feature.codeActions?.(request) ?? []) : [];
    });
    connection.onHover((request) => {
      const found = features.map((feature) => feature.hover?.(request)).find(Boolean);
      if (!found || !MarkupContent.is(found.contents) || hover?.contentFormat?.includes('markdown')) return found;
      return { ...found, contents: { kind: 'plaintext', value: found.contents.value } };
    });
    if (params.capabilities.workspace?.workspaceFolders) connection.onInitialized(() => session.followFolders());
    return {
      serverInfo: { name: 'Graphstep', version },
      capabilities: {
        textDocumentSync: TextDocumentSyncKind.Incremental,
        hoverProvider: true,
        definitionProvider: true,
        referencesProvider: true,
        documentSymbolProvider: true,
        foldingRangeProvider: true,
        documentLinkProvider: {},
        inlayHintProvider: true,
        // A client that takes only commands could not apply the edits.
        codeActionProvider: codeAction?.codeActionLiteralSupport && { codeActionKinds: ['quickfix'] },
        workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
      },
    };
  });
  connection.listen();
}
