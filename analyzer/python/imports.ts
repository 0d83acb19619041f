import type { SourceFile } from './source-file';
import { field, fields, findAll, type Node } from './tree';

export interface Import {
  /** The name that the statement binds, or `*`. */
  readonly name: string;
  /** Dotted, with a leading dot for each level of a relative import. */
  readonly module: string;
  readonly member?: string;
}

export const isImport = (node: Node): boolean =>
  node.type === 'import_statement' || node.type === 'import_from_statement';

export function importsIn(file: SourceFile, statement: Node): Import[] {
  const dotted = (node: Node | undefined) =>
    file
      .textOf(node)
      .replace(/[\s\\]/g, '')
      .normalize('NFKC');
  const from = dotted(field(statement, 'module_name'));
  if (statement.children.at(-1)?.type === 'wildcard_import') return [{ name: '*', module: from }];
  return fields(statement, 'name').map((item) => {
    const imported = dotted(field(item, 'name') ?? item);
    const alias = field(item, 'alias')?.name;
    if (from) return { name: alias ?? imported, module: from, member: imported };
    // `import a.b` binds `a`.
    const module = alias ? imported : imported.replace(/\..*/, '');
    return { name: alias ?? module, module };
  });
}

export const allImports = (file: SourceFile): Import[] =>
  findAll(file.tree.root, isImport).flatMap((statement) => importsIn(file, statement));

export const joinModule = (module: string, member: string | undefined): string =>
  member === undefined ? module : module.endsWith('.') ? module + member : `${module}.${member}`;
