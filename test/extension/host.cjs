// Activates an extension with one Python file open, in a stand-in for the editor, and prints what that cost.
const Module = require('node:module');
const path = require('node:path');

const [main, text] = process.argv.slice(2);
const called = [];

/** Stands for any part of the editor's API that `own` leaves out, and notes each call. */
function anything(name, own = {}) {
  const call = () => (called.push(name), anything(`${name}()`));
  return new Proxy(function () {}, {
    get(target, key) {
      if (key in own) return own[key];
      if (key === 'prototype') return target.prototype;
      return typeof key === 'symbol' || ['then', '__esModule'].includes(key) ? undefined : anything(`${name}.${key}`);
    },
    set: () => true,
    apply: call,
    construct: call,
  });
}

const document = { languageId: 'python', uri: { scheme: 'file' }, getText: () => text };
const vscode = anything('vscode', {
  workspace: anything('workspace', {
    textDocuments: [document],
    getConfiguration: () => ({ get: (setting) => setting === 'checks.enabled' }),
  }),
  window: anything('window', { createTreeView: () => anything('view', { visible: false }) }),
});
const load = Module._load;
Module._load = (name, ...rest) => (name === 'vscode' ? vscode : load(name, ...rest));
let code = '';
const compile = Module.prototype._compile;
Module.prototype._compile = function (text, ...rest) {
  code += text;
  return compile.call(this, text, ...rest);
};

require(path.resolve(main)).activate(anything('context', { subscriptions: [] }));
setImmediate(() => {
  const running = process.getActiveResourcesInfo().filter((kind) => /Process|Timeout|Worker|Port|FS/.test(kind));
  process.stdout.write(JSON.stringify({ code, running, called }), () => process.exit());
});
// The stand-in is too little for a language client to start in.
process.on('unhandledRejection', () => {});
