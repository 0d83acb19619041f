/** The diagnostics of all features. The protocol has one list for each file, which each notification replaces. */
import type { Connection, Diagnostic, TextDocuments } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { pathOf, uriOf } from './features/convert';

/** By the path of their file. */
type ByFile = ReadonlyMap<string, readonly Diagnostic[]>;

export class Diagnostics {
  private readonly byFeature = new Map<string, ByFile>();
  /** The URI under which each file's diagnostics stand. A client may escape it in another way than `uriOf`. */
  private readonly uris = new Map<string, string>();

  constructor(
    private readonly connection: Connection,
    private readonly documents: TextDocuments<TextDocument>,
  ) {}

  /** Replaces all the diagnostics of one feature, and leaves those of the others. */
  publish(feature: string, own: ByFile): void {
    const files = new Set([...(this.byFeature.get(feature)?.keys() ?? []), ...own.keys()]);
    const open = new Map(this.documents.keys().map((uri) => [pathOf(uri), uri]));
    this.byFeature.set(feature, own);
    for (const file of files) {
      const last = this.uris.get(file);
      const uri = open.get(file) ?? last ?? uriOf(file);
      const diagnostics = [...this.byFeature.values()].flatMap((each) => each.get(file) ?? []);
      if (last && last !== uri) void this.connection.sendDiagnostics({ uri: last, diagnostics: [] });
      void this.connection.sendDiagnostics({ uri, diagnostics });
      if (diagnostics.length > 0) this.uris.set(file, uri);
      else this.uris.delete(file);
    }
  }
}
