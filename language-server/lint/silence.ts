/** Comments that silence findings: `# graphstep: ignore[GS101]`, `# graphstep: ignore-file` and `# noqa: GS101`. */
import { findAll } from '../../analyzer/python/tree';
import type { SourceFile } from '../../analyzer/python/source-file';
import type { Finding, Fix } from './finding';

const ON_LINE = /#\s*(?:graphstep:\s*ignore(?![-\w])(?:\[([^\]]*)\])?|noqa:([\w\s,]+))/gi;
const IN_FILE = /^[ \t]*#\s*graphstep:\s*ignore-file(?:\[([^\]]*)\])?/gim;

function names(text: string, comment: RegExp, code: string): boolean {
  return [...text.matchAll(comment)].some(([, own, noqa]) => (own ?? noqa)?.toUpperCase().includes(code) ?? true);
}

export function isSilenced(file: SourceFile, { line, code }: Finding): boolean {
  const above = line > 1 ? file.textOf(file.lineExtent(line - 1)) : '';
  return (
    names(file.textOf(file.lineExtent(line)), ON_LINE, code) ||
    (above.trimStart().startsWith('#') && names(above, ON_LINE, code)) ||
    names(file.text, IN_FILE, code)
  );
}

/** Adds the comment, unless the line ends in a backslash or inside a string, where none can stand. */
export function silencingFix(file: SourceFile, { line, code }: Finding): Fix | undefined {
  const extent = file.lineExtent(line);
  const { end } = extent;
  const strings = findAll(file.tree.root, (node) => node.type === 'string' && node.start < end && end < node.end);
  if (strings.length > 0 || file.textOf(extent).endsWith('\\')) return undefined;
  const edit = { place: file.place({ start: end, end }), text: `  # graphstep: ignore[${code}]` };
  return { title: `Silence ${code} on this line`, edits: [edit] };
}
