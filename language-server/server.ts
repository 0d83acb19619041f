/** The language server: each feature answers for the documents that it knows. */
import { type Connection, type InitializeParams, MarkupContent, TextDocumentSyncKind } from 'vscode-languageserver';
import { loadTreeSitter } from '../analyzer/python/parse';
import { version } from '../package.json';
import { assessment } from './features/assessment';
import { checks } from './features/checks';
import { pathOf } from './features/convert';
import { errors } from './features/errors';
import type { Feature } from './features/feature';
import { irFiles } from './features/ir';
import type { Settings } from '../protocol/language';
import { Router } from './router';
import { Session } from './session';

const FEATURES = [checks, assessment, errors, irFiles];

function rootsOf({ workspaceFolders, rootUri }: InitializeParams): string[] {
  const uris = workspaceFolders?.map(({ uri }) => uri) ?? (rootUri ? [rootUri] : []);
  return uris.flatMap((uri) => pathOf(uri) ?? []);
}

export function serve(connection: Connection): void {
  const router = new Router(connection);
  connection.onInitialize(async (params) => {
    const settings = (params.initializationOptions ?? {}) as Settings;
    const parser = await loadTreeSitter();
    const session = new Session(connection, router, parser, params.capabilities, rootsOf(params), settings);
    const features: Feature[] = FEATURES.map((start) => start(session));
    const { codeAction, hover } = params.capabilities.textDocument ?? {};
    router.add(
      connection.onCodeAction((request) => {
        const isWanted = request.context.only?.includes('quickfix') ?? true;
        return isWanted ? features.flatMap((feature) => feature.codeActions?.(request) ?? []) : [];
      }),
    );
    router.add(
      connection.onHover((request) => {
        const found = features.map((feature) => feature.hover?.(request)).find(Boolean);
        if (!found || !MarkupContent.is(found.contents) || hover?.contentFormat?.includes('markdown')) return found;
        return { ...found, contents: { kind: 'plaintext', value: found.contents.value } };
      }),
    );
    connection.onInitialized(() => session.subscribe());
    connection.onShutdown(() => {
      router.shutDown();
      session.emit('shutdown');
    });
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
