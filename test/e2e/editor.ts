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
  const vsix = path.join(temporaryFolder(), 'graphstep.vsix');
  await writeVsix(vsix);
  const vs = await startVSCode({
    viewport: { width: 1680, height: 900 },
    ...options,
    vsix,
    settings: { 'workbench.colorTheme': 'Default Dark Modern', 'window.title': '${rootName}', ...options.settings },
    timeout: 60_000,
  });
  const { page } = vs;
  const status = page.locator('.statusbar-item[id$=".position"]');
  return {
    ...vs,
    status,
    waitForStatus: (text: string) => status.filter({ hasText: new RegExp(`^\\s*${text}$`) }).waitFor(),
    pick: (text: string) => page.locator('.quick-input-list .monaco-list-row').filter({ hasText: text }).click(),
    toolbar: (label: string) => page.locator(`.debug-toolbar [aria-label^="${label}"]`).click(),
    shoot: (name: string) => vs.screenshot(`test-output/${name}.png`),

    async inlineValues(): Promise<string> {
      const parts = await page.locator('.debug-inline-value').allTextContents();
      return parts.join('').replaceAll('\u00a0', ' ');
    },

    async replayFromExplorer(folder: string) {
      if (!(await page.locator('.explorer-folders-view').isVisible())) await vs.command('View: Show Explorer');
      const item = page.locator('.monaco-menu .action-label').getByText('Replay Dump', { exact: true });
      await page.locator('.explorer-folders-view').getByText(folder, { exact: true }).click({ button: 'right' });
      // A menu ignores the mouse for a moment after it opens.
      await item.hover();
      await page.keyboard.press('Enter');
    },

    async stopDebugging() {
      await page.locator('.debug-toolbar .codicon-debug-stop').click();
      await until('the session to end', async () => !(await page.locator('.debug-toolbar').isVisible()));
    },
  };
}
