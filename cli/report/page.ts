/** The frame of the report. It has no script, and asks for nothing from elsewhere. */
import { Markup, markup, type Part } from './markup';

export interface Section {
  readonly title: string;
  /** One sentence for the top of the page. */
  readonly verdict?: { readonly text: string; readonly kind: 'clean' | 'findings' | 'couldNotTell' };
  readonly body: Part;
}

const STYLE = `
:root { color-scheme: light dark; --rule: #8884; --muted: #5c6370; --bad: #c62828; --good: #2e7d32; --doubt: #8a6100; }
@media (prefers-color-scheme: dark) { :root { --muted: #a0a7b4; --bad: #ff8a80; --good: #81c995; --doubt: #fdd663; } }
body { max-width: 1100px; margin: 2em auto; padding: 0 1.5em; font: 15px/1.5 system-ui, sans-serif; }
h1 { font-size: 1.6em; overflow-wrap: anywhere; }
h2 { margin-top: 1.8em; border-bottom: 1px solid var(--rule); font-size: 1.25em; }
h3 { margin: 1.2em 0 0.3em; font-size: 1em; overflow-wrap: anywhere; }
p { margin: 0.5em 0; overflow-wrap: anywhere; }
nav p { padding: 0.3em 0.8em; border-left: 4px solid var(--rule); background: #8881; }
nav a { color: inherit; font-weight: 600; }
nav .findings { border-color: var(--bad); }
nav .clean { border-color: var(--good); }
nav .couldNotTell { border-color: var(--doubt); }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0.2em 1.5em; }
dt, figcaption, footer { color: var(--muted); }
dd { margin: 0; overflow-wrap: anywhere; }
details { margin: 0.7em 0; }
summary { cursor: pointer; font-weight: 600; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-size: 0.9em; }
th, td { padding: 0.25em 1em 0.25em 0; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: top; }
code, pre { font: 13px/1.5 ui-monospace, monospace; }
figure { margin: 0.7em 0; }
figcaption { font-size: 0.9em; overflow-wrap: anywhere; }
pre { margin: 0; padding: 0.5em 0; overflow-x: auto; background: #8881; }
pre > * { display: block; min-width: fit-content; padding: 0 0.8em; }
mark { background: #e5393533; color: inherit; font-weight: 600; }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(420px, 100%), 1fr)); gap: 0 2em; }
svg { width: 100%; font-size: 12px; }
svg text { fill: var(--muted); }
svg line { stroke: var(--rule); }
svg .bad { fill: var(--bad); }
svg line.bad { stroke: var(--bad); stroke-dasharray: 3 3; }
footer { margin-top: 3em; font-size: 0.9em; }
`;

export function pageOf(title: string, sections: readonly Section[], footer: string): string {
  const anchor = ({ title }: Section): string => title.toLowerCase().replaceAll(' ', '-');
  const verdicts = sections.map(
    (section) =>
      section.verdict &&
      markup`<p class="${section.verdict.kind}"><a href="#${anchor(section)}">${section.title}</a>: ${section.verdict.text}</p>\n`,
  );
  return markup`<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<h1>${title}</h1>
<nav>${verdicts}</nav>
${sections.map((section) => markup`<section id="${anchor(section)}"><h2>${section.title}</h2>\n${section.body}</section>\n`)}
<footer>${footer}</footer>
</body>
</html>
`.source;
}
