import { randomUUID } from 'node:crypto';

/**
 * The HTML of a page whose script and styles are `dist/BUNDLE.js` and `dist/BUNDLE.css`. `source` is the origin of
 * those files, and `urlOf` gives the address of one of them.
 */
export function pageHtml(bundle: string, source: string, urlOf: (file: string) => string): string {
  const scriptNonce = randomUUID();
  // The component toolkit adds one style element, and reads this nonce for it from the page.
  const styleNonce = randomUUID();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${scriptNonce}'`,
    `style-src ${source} 'nonce-${styleNonce}'`,
    `connect-src ${source}`,
    'worker-src blob:',
  ];
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
    <meta property="csp-nonce" content="${styleNonce}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Graphstep</title>
    <link rel="stylesheet" href="${urlOf(`${bundle}.css`)}">
  </head>
  <body>
    <script nonce="${scriptNonce}" src="${urlOf(`${bundle}.js`)}"></script>
  </body>
</html>`;
}
