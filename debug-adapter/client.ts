/** The other end of the protocol: its way of counting and naming files, and the events that it is sent. */
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { Event } from '@vscode/debugadapter';
import type { DebugProtocol } from '@vscode/debugprotocol';
import { UserError } from '../analyzer/common/errors';
import { isAsItRan } from '../analyzer/source/edits/as-it-ran';
import { ensure } from '../analyzer/common/collections';
import { type CustomEvents, withoutLinks } from '../protocol/adapter';

type Events = CustomEvents & {
  initialized: undefined;
  stopped: DebugProtocol.StoppedEvent['body'];
  thread: DebugProtocol.ThreadEvent['body'];
  breakpoint: DebugProtocol.BreakpointEvent['body'];
  output: DebugProtocol.OutputEvent['body'];
  invalidated: DebugProtocol.InvalidatedEvent['body'];
  continued: DebugProtocol.ContinuedEvent['body'];
  exited: DebugProtocol.ExitedEvent['body'];
  terminated: undefined;
  progressStart: DebugProtocol.ProgressStartEvent['body'];
  progressUpdate: DebugProtocol.ProgressUpdateEvent['body'];
  progressEnd: DebugProtocol.ProgressEndEvent['body'];
};

/** The listings of graphs have the numbers below. */
const FIRST_TEXT_REFERENCE = 1 << 20;

function pathOfUri(uri: string): string {
  try {
    return fileURLToPath(uri);
  } catch {
    throw new UserError(`${uri} is not a file of this machine.`);
  }
}

/** The local path that a path, or a `file:`, `vscode-remote:` or `debug:` URI stands for. */
export function localPath(pathOrUri: string): string {
  // The adapter runs on the remote machine, so the authority of a remote URI names this one.
  const uri = pathOrUri.replace(/^vscode-remote:\/\/[^/]*/, 'file://').replace(/^debug:([^?]*).*/s, 'file://$1');
  // VS Code writes a Windows drive letter in lower case, and Node in upper case.
  return path.resolve(uri.startsWith('file:') ? pathOfUri(uri) : uri).replace(/^[a-z]:/, (d) => d.toUpperCase());
}

/** Our lines count from 1 and our columns from 0. */
export class Client {
  private settings: Partial<DebugProtocol.InitializeRequestArguments> = {};
  private readonly references = new Map<string, number>();
  private nextReference = FIRST_TEXT_REFERENCE;

  constructor(private readonly sendEvent: (event: DebugProtocol.Event) => void) {}

  configure(settings: DebugProtocol.InitializeRequestArguments): void {
    this.settings = settings;
  }

  /** Whether the client is VS Code, and so has the extension's commands and views. */
  get isEditor(): boolean {
    return this.settings.clientID === 'vscode';
  }

  get showsColour(): boolean {
    return this.settings.supportsANSIStyling === true;
  }

  get showsTypes(): boolean {
    return this.settings.supportsVariableType === true;
  }

  line(ours: number): number {
    return ours + this.lineShift;
  }

  ourLine(theirs: number): number {
    return theirs - this.lineShift;
  }

  column(ours: number): number {
    return ours + this.columnShift;
  }

  ourColumn(theirs: number): number {
    return theirs - this.columnShift;
  }

  /** A text as it ran is on no disk, so the client asks for it by its reference. */
  source(file: string): DebugProtocol.Source {
    const source = {
      name: path.basename(file),
      path: this.settings.pathFormat === 'uri' ? pathToFileURL(file).href : file,
    };
    return isAsItRan(file)
      ? { ...source, sourceReference: ensure(this.references, file, () => this.nextReference++) }
      : source;
  }

  fileOf(sourceReference: number): string | undefined {
    return [...this.references].find(([, reference]) => reference === sourceReference)?.[0];
  }

  /** Clients keep the text of a reference, so another run needs new ones. */
  forgetSources(): void {
    this.references.clear();
  }

  place({ file, line, column }: { file: string; line: number; column: number }) {
    return { source: this.source(file), line: this.line(line), column: this.column(column) };
  }

  /** Events that a client has to ask for are dropped if it did not. */
  emit<Name extends keyof Events>(name: Name, body: Events[Name]): void {
    if (name.startsWith('progress') && !this.settings.supportsProgressReporting) return;
    if (name === 'invalidated' && !this.settings.supportsInvalidatedEvent) return;
    this.sendEvent(new Event(name, body));
  }

  /** Writes a line to the debug console. An important one may be shown as a notification. */
  print(
    category: 'important' | 'console' | 'stdout' | 'stderr',
    text: string,
    place?: { file: string; line: number },
  ): void {
    const origin = place && { source: this.source(place.file), line: this.line(place.line) };
    this.emit('output', { category, output: `${category === 'important' ? withoutLinks(text) : text}\n`, ...origin });
  }

  private get lineShift(): number {
    return this.settings.linesStartAt1 === false ? -1 : 0;
  }

  private get columnShift(): number {
    return this.settings.columnsStartAt1 === false ? 0 : 1;
  }
}
