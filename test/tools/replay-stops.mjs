// Runs a replay through the built adapter with a breakpoint on each line of a truth, and notes what each stop answers.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';

/** The same as in line_tracer.py. */
const SHARES = [0.083, 0.217, 0.382, 0.541, 0.618, 0.779, 0.931];

const product = (sizes) => sizes.reduce((count, size) => count * size, 1);

function fail(reason) {
  console.log(reason);
  process.exit(1);
}

function startAdapter() {
  const cli = JSON.parse(fs.readFileSync('package.json', 'utf8')).bin.graphstep;
  const adapter = spawn(process.execPath, [cli, 'dap'], { stdio: ['pipe', 'pipe', 'inherit'] });
  process.on('exit', () => adapter.kill());
  adapter.on('exit', () => fail('the adapter exited'));
  const inbox = new EventEmitter().setMaxListeners(0);
  let [pending, seq] = [Buffer.alloc(0), 0];
  adapter.stdout.on('data', (chunk) => {
    pending = Buffer.concat([pending, chunk]);
    for (let end; (end = pending.indexOf('\r\n\r\n')) >= 0;) {
      const stop = end + 4 + Number(/\d+/.exec(pending.subarray(0, end).toString())[0]);
      if (pending.length < stop) return;
      const message = JSON.parse(pending.subarray(end + 4, stop).toString());
      pending = pending.subarray(stop);
      inbox.emit(message.type === 'response' ? `reply ${message.request_seq}` : message.event, message);
    }
  });
  inbox.on('terminated', () => inbox.emit('stopped', { body: { reason: 'end' } }));
  async function request(command, args) {
    const text = JSON.stringify({ seq: ++seq, type: 'request', command, arguments: args });
    adapter.stdin.write(`Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`);
    return (await once(inbox, `reply ${seq}`))[0];
  }
  async function stopAfter(command, args) {
    const stopped = once(inbox, 'stopped');
    await request(command, args);
    return (await stopped)[0].body;
  }
  return { inbox, request, stopAfter };
}

async function ask(request, name, frameId) {
  const evaluate = (expression) => request('evaluate', { expression, frameId, context: 'watch' });
  const head = await evaluate(`${name}.shape`);
  if (!head.success) return { declined: head.message };
  const shape = (head.body.result.match(/\d+/g) ?? []).map(Number);
  const position = (share) =>
    shape.map((size, axis) => Math.floor((product(shape) * share) / product(shape.slice(axis + 1))) % size);
  const elements = SHARES.map((share) => (shape.length > 0 ? `${name}[${position(share)}]` : name));
  const replies = await Promise.all(
    [`${name}.sum()`, `abs(${name}).sum()`, ...(product(shape) > 0 ? elements : [])].map(evaluate),
  );
  const refusal = replies.find((reply) => !reply.success);
  const [sum, absSum, ...at] = replies.map((reply) => reply.body.result);
  return refusal ? { declined: refusal.message } : { shape, sum, absSum, at };
}

export async function collectStops(dump, sourceRoot, visits) {
  const { inbox, request, stopAfter } = startAdapter();
  const initialized = once(inbox, 'initialized');
  await request('initialize', {
    adapterID: 'graphstep',
    linesStartAt1: true,
    columnsStartAt1: true,
    pathFormat: 'path',
  });
  request('launch', { dump, sourceRoot, stopOnEntry: false }).then((reply) => reply.success || fail(reply.message));
  await initialized;
  for (const file of new Set(visits.map((visit) => visit.file))) {
    const lines = new Set(visits.filter((visit) => visit.file === file).map((visit) => visit.line));
    await request('setBreakpoints', { source: { path: file }, breakpoints: [...lines].map((line) => ({ line })) });
  }
  await request('setExceptionBreakpoints', { filters: [] });

  const stops = [];
  for (let stop = await stopAfter('configurationDone', {}); stop.reason === 'breakpoint';) {
    const { threadId } = stop;
    const { id, line, source } = (await request('stackTrace', { threadId, levels: 1 })).body.stackFrames[0];
    const here = visits.filter((visit) => visit.line === line && visit.file === source.path);
    const names = new Set(here.flatMap((visit) => Object.keys(visit.locals)));
    const answers = await Promise.all([...names].map(async (name) => [name, await ask(request, name, id)]));
    stops.push({ file: source.path, line, answers: Object.fromEntries(answers) });
    stop = await stopAfter('continue', { threadId });
  }
  return stops;
}
