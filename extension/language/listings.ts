import * as vscode from 'vscode';
import type { PythonLine } from '../../protocol/language';
import type { Server } from './server';

export const LISTING_SCHEME = 'graphstep-ir';

/** Serves the two sides of a comparison. */
export const registerListings = (server: Server): vscode.Disposable =>
  vscode.workspace.registerTextDocumentContentProvider(LISTING_SCHEME, {
    provideTextDocumentContent: ({ query }) =>
      server.request('graphstep/irListing', JSON.parse(query) as { file: string; source?: PythonLine }),
  });
