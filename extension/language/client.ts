import * as vscode from 'vscode';
import { LanguageClient, TransportKind } from 'vscode-languageclient/node';
import { IR_LANGUAGE } from '../../protocol/language';

/** A client that runs `script` as the language server, once it is started. */
export const createClient = (script: string) =>
  new LanguageClient(
    'graphstep',
    'Graphstep Language Server',
    { module: script, args: ['lsp'], transport: TransportKind.stdio },
    {
      documentSelector: [
        { scheme: 'file', language: 'python' },
        { scheme: 'file', language: IR_LANGUAGE },
      ],
      initializationOptions: () => vscode.workspace.getConfiguration().get('graphstep'),
      synchronize: { configurationSection: 'graphstep' },
    },
  );
