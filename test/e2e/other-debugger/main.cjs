const vscode = require('vscode');

function createAdapter(file) {
  const messages = new vscode.EventEmitter();
  const answers = {
    initialize: () => ({ supportsEvaluateForHovers: true }),
    threads: () => ({ threads: [{ id: 1, name: 'main' }] }),
    stackTrace: () => ({ stackFrames: [{ id: 1, name: 'construct', source: { path: file }, line: 18, column: 1 }] }),
    scopes: () => ({ scopes: [] }),
    evaluate: ({ expression }) => ({ result: `other debugger got <${expression}>`, variablesReference: 0 }),
  };
  return {
    onDidSendMessage: messages.event,
    handleMessage({ seq, command, arguments: args }) {
      messages.fire({ type: 'response', request_seq: seq, command, success: true, body: answers[command]?.(args) });
      if (command !== 'launch') return;
      messages.fire({ type: 'event', event: 'stopped', body: { reason: 'entry', threadId: 1 } });
    },
    dispose: () => messages.dispose(),
  };
}

exports.activate = () => {
  vscode.debug.registerDebugConfigurationProvider('other', {
    resolveDebugConfiguration: () => ({ type: 'other', request: 'launch', name: 'Other', file: '${file}' }),
  });
  vscode.debug.registerDebugAdapterDescriptorFactory('other', {
    createDebugAdapterDescriptor: (session) =>
      new vscode.DebugAdapterInlineImplementation(createAdapter(session.configuration.file)),
  });
};
