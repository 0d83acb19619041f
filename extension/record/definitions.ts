const LONG_STRING = /("""|''')[^]*?\1/g;
/** What a line at the margin can be without running anything: a definition, an import, a constant, or the end of one. */
const DEFINES = /^(\s|$|[#@)\]}]|(import|from|class|def|try|except)\b|(_*[A-Z][A-Z\d_]*|__\w+__|_?logger)\s*[:=])/;

/** Whether Python code only defines things, as a model's own file does, so that running it would train nothing. */
export const onlyDefines = (code: string): boolean =>
  code
    .replace(LONG_STRING, '')
    .split(/\r?\n/)
    .every((line) => DEFINES.test(line));
