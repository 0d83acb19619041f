const vscode = require('vscode');

exports.activate = () => ({
  environments: {
    getActiveEnvironmentPath: () => ({ id: 'chosen', path: '/the/folder/of/the/environment' }),
    resolveEnvironment: async ({ id }) =>
      id === 'chosen' ? { executable: { uri: vscode.Uri.file(process.env.GRAPHSTEP_PYTHON) } } : undefined,
  },
});
