import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { createProtocolConnection, type Diagnostic } from 'vscode-languageserver/node';
import { CLI } from './support';

export type Client = Awaited<ReturnType<typeof startServer>>;

const CAPABILITIES = {
  textDocument: {
    hover: { contentFormat: ['markdown'] },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
    codeAction: { codeActionLiteralSupport: { codeActionKind: { valueSet: ['quickfix'] } } },
  },
};

/** `graphstep lsp` as a process, before any message. */
export function spawnServer() {
  const child = spawn(process.execPath, [CLI, 'lsp', '--stdio'], { stdio: ['pipe', 'pipe', 'inherit'] });
  return { child, connection: createProtocolConnection(child.stdout, child.stdin) };
}

/** A server, spoken to as an editor does. Files are named relative to `root`. `answers` reply to its requests. */
export async function startServer(
  root: string,
  settings: object = {},
  capabilities: object = CAPABILITIES,
  answers: Record<string, (params: any) => unknown> = {},
) {
  const { child, connection } = spawnServer();
  for (const [method, answer] of Object.entries(answers)) connection.onRequest(method, answer);
  /** The number of diagnostics by URI, as the server spelled it. */
  const counts = new Map<string, number>();
  const uri = (file: string) => pathToFileURL(path.resolve(root, file)).href;
  const published = new Map<string, Diagnostic[]>();
  const messages: string[] = [];
  const events = new EventEmitter();
  let version = 1;
  connection.onNotification('textDocument/publishDiagnostics', (params: any) => {
    published.set(path.relative(root, fileURLToPath(params.uri)), params.diagnostics);
    counts.set(params.uri, params.diagnostics.length);
    events.emit('published');
  });
  connection.onNotification('window/showMessage', (params: any) => void messages.push(params.message));
  connection.listen();
  const request = (method: string, params: object): Promise<any> => connection.sendRequest(method, params);
  const notify = (method: string, params: object) => connection.sendNotification(method, params);
  const { capabilities: offered } = await request('initialize', {
    processId: null,
    rootUri: uri('.'),
    capabilities,
    initializationOptions: settings,
  });
  await notify('initialized', {});

  return {
    offered,
    uri,
    request,
    notify,
    messages,
    counts,
    open(file: string, languageId = 'python') {
      const text = fs.readFileSync(path.resolve(root, file), 'utf8');
      return notify('textDocument/didOpen', { textDocument: { uri: uri(file), languageId, version: version++, text } });
    },
    edit: (file: string, text: string) =>
      notify('textDocument/didChange', {
        textDocument: { uri: uri(file), version: version++ },
        contentChanges: [{ text }],
      }),
    configure: (graphstep: object) => notify('workspace/didChangeConfiguration', { settings: { graphstep } }),
    /** A request about a document, at a line and column that count from 1. */
    ask: (method: string, file: string, line = 1, column = 1, more: object = {}) =>
      request(`textDocument/${method}`, {
        textDocument: { uri: uri(file) },
        position: { line: line - 1, character: column - 1 },
        ...more,
      }),
    /** Waits until the file has this many diagnostics. */
    async diagnostics(file: string, count: number): Promise<Diagnostic[]> {
      const signal = AbortSignal.timeout(60_000);
      while (published.get(file)?.length !== count) await once(events, 'published', { signal });
      return published.get(file)!;
    },
    async stop() {
      await connection.sendRequest('shutdown');
      await Promise.all([once(child, 'exit'), connection.sendNotification('exit')]);
      connection.dispose();
    },
  };
}
