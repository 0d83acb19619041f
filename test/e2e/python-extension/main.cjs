const vscode = require('vscode');

exports.activate = () => ({
  environments: {
    getActiveEnvironmentPath: () => ({ id: 'chosen', path: '/the/folder/of/the/environment' }),
    getEnvironmentVariables: () => ({ ...process.env, FROM_ENV_FILE: 'yes' }),
    resolveEnvironment: async ({ id }) =>
      id === 'chosen' ? { executable: { uri: vscode.Uri.file(process.env.GRAPHSTEP_PYTHON) } } : undefined,
  },
});
