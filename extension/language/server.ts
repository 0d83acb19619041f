import * as vscode from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import type { Requests } from '../../protocol/language';

/** The language server, which is neither loaded nor started until something needs it. */
export class Server implements vscode.Disposable {
  private client?: Promise<LanguageClient>;

  constructor(private readonly context: vscode.ExtensionContext) {}

  get isStarted(): boolean {
    return this.client !== undefined;
  }

  start(): Promise<LanguageClient> {
    return (this.client ??= this.launch());
  }

  async request<Name extends keyof Requests>(
    name: Name,
    params: Requests[Name]['params'],
  ): Promise<Requests[Name]['result']> {
    return (await this.start()).sendRequest(name, params);
  }

  dispose(): void {
    void this.client?.then((client) => client.dispose());
  }

  private async launch(): Promise<LanguageClient> {
    const { createClient } = await import('./client');
    const client = createClient(this.context.asAbsolutePath('dist/cli.js'));
    await client.start();
    await vscode.commands.executeCommand('setContext', 'graphstep.hasGraphCode', true);
    return client;
  }
}
