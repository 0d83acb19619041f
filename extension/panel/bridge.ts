import * as vscode from 'vscode';
import type { FromPage, ToPage } from '../../protocol/pages';
import { pageHtml } from './page';

export interface PageSource<Request, State> {
  /** The page's name in `dist/`. */
  readonly bundle: string;
  state(): State;
  /** Fires when `state` has something new to give. */
  readonly onDidChange: vscode.Event<unknown>;
  /** Gives the reply. What it throws reaches the page as the request's error. */
  answer(request: Request): unknown;
}

/** Loads a page into an editor tab or a view, and serves it until that is closed. */
export function servePage<Request, State>(
  frame: vscode.WebviewPanel | vscode.WebviewView,
  extensionUri: vscode.Uri,
  source: PageSource<Request, State>,
): void {
  const { webview } = frame;
  const bundles = vscode.Uri.joinPath(extensionUri, 'dist');
  let closed = false;
  const send = (message: ToPage<State>): void => void (closed || webview.postMessage(message));
  // A hidden page has no size to draw in, so it gets the state when it is shown again.
  const sendState = (): void => void (frame.visible && send({ type: 'state', state: source.state() }));
  const receive = async (message: FromPage<Request>): Promise<void> => {
    if (message.type === 'ready') return sendState();
    try {
      send({ type: 'reply', id: message.id, body: await source.answer(message.request) });
    } catch (error) {
      send({ type: 'failure', id: message.id, message: error instanceof Error ? error.message : String(error) });
    }
  };

  const subscriptions = vscode.Disposable.from(
    webview.onDidReceiveMessage(receive),
    'onDidChangeViewState' in frame ? frame.onDidChangeViewState(sendState) : frame.onDidChangeVisibility(sendState),
    source.onDidChange(sendState),
  );
  frame.onDidDispose(() => {
    closed = true;
    subscriptions.dispose();
  });
  webview.options = { enableScripts: true, localResourceRoots: [bundles] };
  const urlOf = (file: string) => webview.asWebviewUri(vscode.Uri.joinPath(bundles, file)).toString();
  webview.html = pageHtml(source.bundle, webview.cspSource, urlOf);
}
