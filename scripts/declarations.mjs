import fs from 'node:fs';
import path from 'node:path';
import ts from 'typescript';

/**
 * The declarations of `entry` and of all that they import, by their paths in the tree. Each file is read alone, which
 * takes a fraction of a type check, so whatever it exports must have its type written out.
 */
export function declarationsOf(entry) {
  const declarations = new Map();
  const modules = new Set([entry]);
  for (const module of modules) {
    const { outputText, diagnostics } = ts.transpileDeclaration(fs.readFileSync(`${module}.ts`, 'utf8'), {
      compilerOptions: { stripInternal: true, target: ts.ScriptTarget.ES2022 },
      fileName: `${module}.ts`,
      reportDiagnostics: true,
    });
    if (diagnostics.length > 0)
      throw new Error(`${module}.ts: ${ts.flattenDiagnosticMessageText(diagnostics[0].messageText, ' ')}`);
    declarations.set(`${module}.d.ts`, outputText);
    for (const { fileName } of ts.preProcessFile(outputText).importedFiles) {
      modules.add(path.posix.join(path.posix.dirname(module), fileName));
    }
  }
  return declarations;
}
