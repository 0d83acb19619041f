/** Finds the dumps that were made by hand of a script's own code. */
import path from 'node:path';
import * as vscode from 'vscode';
import { loadFormats, nearbyDumps } from '../nearby-dumps';
import { runCli } from '../run-cli';
import { isCodeOf } from './imports';

/** Each takes a process to look at. */
const MOST_DUMPS = 8;

/** The local files that a dump's stacks name. A dump can be large, so it is opened outside the editor. */
async function sourcesOf(cli: string, dump: string): Promise<string[]> {
  const { sources } = await runCli<{ sources: { localPath?: string }[] }>(cli, ['info', dump]);
  return sources.flatMap(({ localPath }) => localPath ?? []);
}

/** Newest first. */
export async function ownDumps(cli: string, script: vscode.TextDocument): Promise<string[]> {
  const folder = path.dirname(script.fileName);
  const near = await nearbyDumps(folder, vscode.workspace.getWorkspaceFolder(script.uri)?.uri.fsPath ?? folder);
  const { isRecording } = await loadFormats();
  const dumps = near.filter((dump) => !isRecording(dump)).slice(0, MOST_DUMPS);
  const sources = await Promise.all(dumps.map((dump) => sourcesOf(cli, dump).catch(() => [])));
  return dumps.filter((_, i) => sources[i]?.some((file) => isCodeOf(script.fileName, script.getText(), file)));
}
