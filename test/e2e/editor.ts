import path from 'node:path';
import { writeVsix } from '../../scripts/vsix.mjs';
import { temporaryFolder } from '../support/temporary-folder';
import { startVSCode, until } from '../tools/vscode-drive.mjs';

export type Editor = Awaited<ReturnType<typeof startEditor>>;

/** A real VS Code with a freshly packaged Graphstep installed, and the actions that its tests share. */
export async function startEditor(options: {
  workspace: string;
  extensions?: string[];
  settings?: object;
  env?: object;
  viewport?: { width: number; height: number };
}) {
  // The runner packages it once for all its files.
  const vsix = process.env.GRAPHSTEP_VSIX ?? path.join(temporaryFolder(), 'graphstep.vsix');
  if (!process.env.GRAPHSTEP_VSIX) await writeVsix(vsix);
  const vs = await startVSCode({
    viewport: { width: 1366, height: 700 },
    ...options,
    vsix,
    settings: { 'workbench.colorTheme': 'Default Dark Modern', 'window.title': '${rootName}', ...options.settings },
    timeout: 60_000,
  });
  const { page } = vs;
  const status = page.locator('.statusbar-item[id$=".position"]');
  const explorer = page.locator('.explorer-folders-view');

  async function explorerRow(name: string) {
    // The command would move the focus away from an Explorer that has it.
    if (!(await explorer.isVisible())) await vs.command('View: Show Explorer');
    return explorer.getByText(name, { exact: true });
  }

  /** A menu ignores clicks for a moment after it opens, but never the keyboard. */
  async function chooseInMenu(...labels: string[]) {
    for (const label of labels) {
      const item = page
        .locator('.monaco-menu .action-item')
        .filter({ has: page.getByText(label, { exact: true }) })
        .last();
      await item.hover();
      await item.and(page.locator('.focused')).waitFor();
    }
    await page.keyboard.press('Enter');
  }

  async function chooseForFolder(folder: string, command: string) {
    await (await explorerRow(folder)).click({ button: 'right' });
    await chooseInMenu(command);
  }

  return {
    ...vs,
    chooseInMenu,
    status,
    waitForStatus: (text: string) => status.filter({ hasText: new RegExp(`^\\s*${text}$`) }).waitFor(),
    pick: (text: string) =>
      page.locator('.quick-input-list .monaco-list-row:visible').filter({ hasText: text }).click(),
    toolbar: (label: string) => page.locator(`.debug-toolbar [aria-label^="${label}"]`).click(),
    shoot: (name: string) => vs.screenshot(`test-output/${name}.png`),

    async inlineValues(): Promise<string> {
      const parts = await page.locator('.debug-inline-value').allTextContents();
      return parts.join('').replaceAll('\u00a0', ' ');
    },

    chooseForFolder,
    replayFromExplorer: (folder: string) => chooseForFolder(folder, 'Replay Dump'),

    /** Rows move while the Explorer opens, so the event goes to the row and not to a point of the screen. */
    async openFromExplorer(file: string) {
      await (await explorerRow(file)).dispatchEvent('dblclick', { detail: 2 });
    },

    async stopDebugging() {
      await page.locator('.debug-toolbar .codicon-debug-stop').click();
      await until('the session to end', async () => !(await page.locator('.debug-toolbar').isVisible()));
    },
  };
}
