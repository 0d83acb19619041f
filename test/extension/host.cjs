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

require(path.resolve(main)).activate(anything('context', { subscriptions: [] }));
setImmediate(() => {
  const files = Object.keys(require.cache).filter((file) => file !== __filename);
  const running = process.getActiveResourcesInfo().filter((kind) => /Process|Timeout|Worker|Port|FS/.test(kind));
  console.log(JSON.stringify({ files, running, called }));
  process.exit();
});
// The stand-in is too little for a language client to start in.
process.on('unhandledRejection', () => {});
