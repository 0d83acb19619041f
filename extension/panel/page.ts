import { randomUUID } from 'node:crypto';

/** The panel's HTML. `source` is the origin of the bundles, and `urlOf` gives the address of one of them. */
export function panelPage(source: string, urlOf: (bundle: string) => string): string {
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
    <title>Graph</title>
    <link rel="stylesheet" href="${urlOf('webview.css')}">
  </head>
  <body data-layout-worker="${urlOf('layout.worker.js')}">
    <script nonce="${scriptNonce}" src="${urlOf('webview.js')}"></script>
  </body>
</html>`;
}
