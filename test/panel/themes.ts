/** The variables that VS Code sets on a webview, as far as the pages use them. */

export const THEMES = ['vscode-dark', 'vscode-light', 'vscode-high-contrast'] as const;
export type Theme = (typeof THEMES)[number];

const FONTS = { 'font-family': 'sans-serif', 'font-size': '13px', 'editor-font-family': 'monospace' };

/** One colour for each of `THEMES`. A theme leaves an empty one unset. */
const COLOURS = {
  foreground: ['#cccccc', '#3b3b3b', '#ffffff'],
  descriptionForeground: ['#9d9d9d', '#3b3b3b', '#ffffffb3'],
  errorForeground: ['#f85149', '#f85149', '#f48771'],
  focusBorder: ['#0078d4', '#005fb8', '#f38518'],
  contrastBorder: ['', '', '#6fc3df'],
  contrastActiveBorder: ['', '', '#f38518'],
  'editor-background': ['#1f1f1f', '#ffffff', '#000000'],
  'editorWarning-foreground': ['#cca700', '#bf8803', '#ffd370'],
  'editorWidget-background': ['#202020', '#f8f8f8', '#0c141f'],
  'panel-border': ['#2b2b2b', '#e5e5e5', '#6fc3df'],
  'textLink-foreground': ['#4daafc', '#005fb8', '#21a6ff'],
  'progressBar-background': ['#0078d4', '#005fb8', '#6fc3df'],
  'input-background': ['#313131', '#ffffff', '#000000'],
  'input-foreground': ['#cccccc', '#3b3b3b', '#ffffff'],
  'input-placeholderForeground': ['#989898', '#767676', '#ffffffb3'],
  'checkbox-background': ['#313131', '#f8f8f8', '#000000'],
  'checkbox-border': ['#3c3c3c', '#cecece', '#6fc3df'],
  'dropdown-background': ['#313131', '#ffffff', '#000000'],
  'dropdown-border': ['#3c3c3c', '#cecece', '#6fc3df'],
  'list-activeSelectionBackground': ['#04395e', '#e8e8e8', ''],
  'list-activeSelectionForeground': ['#ffffff', '#000000', ''],
  'charts-blue': ['#59a4f9', '#0063d3', '#59a4f9'],
  'charts-red': ['#f14c4c', '#e51400', '#f48771'],
  'charts-green': ['#89d185', '#388a34', '#89d185'],
  'charts-yellow': ['#cca700', '#bf8803', '#ffd370'],
  'charts-purple': ['#b180d7', '#652d90', '#b180d7'],
  'debugIcon-breakpointCurrentStackframeForeground': ['#ffcc00', '#be8700', '#ffcc00'],
};

export function themeVariables(theme: Theme): [string, string][] {
  const colours = Object.entries(COLOURS).map(([name, values]) => [name, values[THEMES.indexOf(theme)]]);
  return [...Object.entries(FONTS), ...colours].map(([name, value]) => [`--vscode-${name}`, value]);
}
