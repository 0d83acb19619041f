const fs = require('node:fs');
const path = require('node:path');
const vscode = require('vscode');

exports.activate = () => {
  vscode.debug.registerDebugConfigurationProvider('debugpy', {
    resolveDebugConfiguration(folder, launch) {
      fs.writeFileSync(path.join(folder.uri.fsPath, 'launched.json'), JSON.stringify(launch));
    },
  });
};
