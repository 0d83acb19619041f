/** The other end of the protocol: its way of counting and naming files, and the events that it is sent. */
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { Event } from '@vscode/debugadapter';
import type { DebugProtocol } from '@vscode/debugprotocol';
import { UserError } from '../analyzer/errors';
import { type CustomEvents, withoutLinks } from './protocol';

type Events = CustomEvents & {
  initialized: undefined;
  stopped: DebugProtocol.StoppedEvent['body'];
  breakpoint: DebugProtocol.BreakpointEvent['body'];
  output: DebugProtocol.OutputEvent['body'];
  continued: DebugProtocol.ContinuedEvent['body'];
  exited: DebugProtocol.ExitedEvent['body'];
  terminated: undefined;
  progressStart: DebugProtocol.ProgressStartEvent['body'];
  progressUpdate: DebugProtocol.ProgressUpdateEvent['body'];
  progressEnd: DebugProtocol.ProgressEndEvent['body'];
};

function pathOfUri(uri: string): string {
  try {
    return fileURLToPath(uri);
  } catch {
    throw new UserError(`${uri} is not a file of this machine.`);
  }
}

/** The local path that a path, a `file:` URI or a `vscode-remote:` URI stands for. */
export function localPath(pathOrUri: string): string {
  // The adapter runs on the remote machine, so the authority of a remote URI names this one.
  const uri = pathOrUri.replace(/^vscode-remote:\/\/[^/]*/, 'file://');
  // VS Code writes a Windows drive letter in lower case, and Node in upper case.
  return path.resolve(uri.startsWith('file:') ? pathOfUri(uri) : uri).replace(/^[a-z]:/, (d) => d.toUpperCase());
}

/** Our lines count from 1 and our columns from 0. */
export class Client {
  private settings: Partial<DebugProtocol.InitializeRequestArguments> = {};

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

  source(file: string): DebugProtocol.Source {
    return { name: path.basename(file), path: this.settings.pathFormat === 'uri' ? pathToFileURL(file).href : file };
  }

  /** Progress events are dropped for a client that did not ask for them. */
  emit<Name extends keyof Events>(name: Name, body: Events[Name]): void {
    if (name.startsWith('progress') && !this.settings.supportsProgressReporting) return;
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
