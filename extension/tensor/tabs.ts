/** The editor tabs of the tensor viewer: those for tensors of a replay, and those for `.npy` files. */
import path from 'node:path';
import * as vscode from 'vscode';
import type { Subject } from '../../protocol/adapter/tensor';
import type { ViewerState } from '../../protocol/pages/tensor';
import { pageColumn } from '../columns';
import { documentOnDisk, KEEP_HIDDEN, onFileTouched } from '../editor';
import { servePage, type PageSource } from '../panel/bridge';
import { answerViewer, type Locate, type ViewerRequest } from './answer';
import type { Current } from './current';
import { editorServices } from './editor-services';
import { Lanes, type Reader } from './reader';

export const TENSOR_VIEW = 'graphstep.tensor';
export const NPY_EDITOR = 'graphstep.npy';

type Page = Pick<PageSource<ViewerRequest, ViewerState>, 'state' | 'onDidChange'>;

export class Tabs implements vscode.CustomReadonlyEditorProvider {
  private readonly panels = new Map<vscode.WebviewPanel, Subject>();

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly reader: Reader,
    private readonly current: Current,
    private readonly scratch: string,
  ) {}

  show(subject: Subject): void {
    const text = JSON.stringify(subject);
    this.current.select(subject);
    const [open] = [...this.panels].find(([, shown]) => JSON.stringify(shown) === text) ?? [];
    if (open) return open.reveal();
    const column = [...this.panels.keys()].at(-1)?.viewColumn ?? pageColumn();
    this.adopt(vscode.window.createWebviewPanel(TENSOR_VIEW, subject.title, column, KEEP_HIDDEN), subject);
  }

  /** Takes over a new tab, or one that VS Code has restored. */
  adopt(panel: vscode.WebviewPanel, subject: Subject): void {
    const { current, scratch } = this;
    this.panels.set(panel, subject);
    panel.onDidDispose(() => this.panels.delete(panel));
    panel.onDidChangeViewState(() => panel.active && current.select(subject));
    const page: Page = {
      state: () => ({ kind: 'subject', subject, version: current.version, replay: current.place }),
      onDidChange: current.onDidMove,
    };
    this.serve(panel, subject.title, page, async (place) => {
      const { route, rank, step } = subject;
      const isCarried =
        route.kind === 'once' && !place.earlier && !place.baseline && place.rank === rank && place.step === step;
      if (isCarried) return { rank, step, content: route.content };
      return current.ask('graphstep/tensorContent', { ...place, subject, scratch });
    });
  }

  readonly openCustomDocument = documentOnDisk;

  resolveCustomEditor({ uri }: vscode.CustomDocument, panel: vscode.WebviewPanel): void {
    const { base, name } = path.parse(uri.fsPath);
    let version = 0;
    const changed = new vscode.EventEmitter<void>();
    const watcher = onFileTouched(uri, () => {
      version++;
      changed.fire();
    });
    panel.onDidDispose(() => void vscode.Disposable.from(watcher, changed).dispose());
    this.serve(panel, `${name}-part`, {
      state: () => ({ kind: 'file', title: base, file: uri.fsPath, version }),
      onDidChange: changed.event,
    });
  }

  private serve(panel: vscode.WebviewPanel, saveAs: string, page: Page, locate?: Locate): void {
    const lanes = new Lanes(this.reader);
    const editor = editorServices(saveAs);
    panel.onDidDispose(() => lanes.dispose());
    servePage(panel, this.extensionUri, {
      ...page,
      bundle: 'tensor',
      answer: (request: ViewerRequest) => answerViewer(request, lanes, editor, locate),
    });
  }
}
