/** The debug adapter, driven from within this process. */
import fs from 'node:fs';
import path from 'node:path';
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { UserError } from '../../analyzer/common/errors';
import { Client } from '../../debug-adapter/client';
import type { BodyOf } from '../../protocol/adapter';
import { Router } from '../../debug-adapter/router';
import { warn } from '../output';

export interface ShellOptions {
  readonly sourceRoot?: string;
  readonly python?: string;
}

export class Connection {
  private readonly router = new Router(new Client((event) => this.hear(event)), () => undefined);
  private onStop?: () => void;
  private running?: AbortController;

  async open(dump: string, { sourceRoot, python }: ShellOptions): Promise<void> {
    if (sourceRoot && !fs.existsSync(sourceRoot)) throw new UserError(`The source root ${sourceRoot} does not exist.`);
    const stopped = new Promise<void>((resolve) => (this.onStop = resolve));
    await this.router.handle('initialize', { adapterID: 'graphstep', columnsStartAt1: false });
    await this.router.handle('launch', {
      dump: path.resolve(dump),
      sourceRoot,
      python,
      cwd: process.cwd(),
      stopOnEntry: true,
    });
    await this.router.handle('configurationDone', {});
    await stopped;
  }

  async run(line: string): Promise<string> {
    const { signal } = (this.running = new AbortController());
    return ((await this.router.handle('graphstep/console', { line }, signal)) as BodyOf<'graphstep/console'>).output;
  }

  /** The candidates, and the end of the line that each would replace. */
  async complete(text: string): Promise<[string[], string]> {
    const body = await this.router.handle('completions', { text, column: text.length });
    const { targets } = body as Dap.CompletionsResponse['body'];
    const longest = Math.max(0, ...targets.map(({ length = 0 }) => length));
    const end = text.slice(text.length - longest);
    return [[...new Set(targets.map(({ label, length = 0 }) => end.slice(0, longest - length) + label))], end];
  }

  cancel(): void {
    this.running?.abort();
  }

  private hear({ event, body }: Dap.Event): void {
    if (event === 'stopped') this.onStop?.();
    if (event === 'output')
      warn((body as Dap.OutputEvent['body']).output.trimEnd().replace('"sourceRoot"', '--source-root'));
  }
}
