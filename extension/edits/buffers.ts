/** Gives each replay the text of the Python files that differ from what its adapter finds on the disk. */
import * as vscode from 'vscode';
import { DEBUG_TYPE, request } from '../session';

const isPython = ({ uri }: vscode.TextDocument): boolean => uri.scheme === 'file' && uri.path.endsWith('.py');

/** An adapter on another machine has a disk of its own. */
const needsText = (session: vscode.DebugSession, document: vscode.TextDocument): boolean =>
  (document.isDirty && !document.isClosed) || Boolean(session.configuration['adapterCommand']);

function share(session: vscode.DebugSession, document: vscode.TextDocument): void {
  const text = needsText(session, document) ? document.getText() : undefined;
  // The session may end before it answers.
  request(session, 'graphstep/setText', { file: document.uri.fsPath, text }).catch(() => undefined);
}

export function shareBuffers(): vscode.Disposable {
  const sessions = new Set<vscode.DebugSession>();
  const update = (document: vscode.TextDocument): void => {
    if (isPython(document)) for (const session of sessions) share(session, document);
  };
  const begin = (session: vscode.DebugSession): void => {
    sessions.add(session);
    for (const document of vscode.workspace.textDocuments.filter(isPython)) {
      if (needsText(session, document)) share(session, document);
    }
  };
  return vscode.Disposable.from(
    vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, {
      createDebugAdapterTracker: (session) => ({
        // The lines of the first breakpoints count in the editor's text, so that has to arrive before them.
        onDidSendMessage: ({ event }: { event?: string }) => event === 'initialized' && begin(session),
        onWillStopSession: () => sessions.delete(session),
      }),
    }),
    vscode.workspace.onDidChangeTextDocument(({ document }) => update(document)),
    vscode.workspace.onDidOpenTextDocument(update),
    vscode.workspace.onDidCloseTextDocument(update),
  );
}
