import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { fuzz } from '../support/fuzz';
import { openRun } from '../../analyzer/open';
import { Notices } from '../../analyzer/replay/notices';
import { maskedChecksum } from '../../analyzer/formats/common/record-file';
import type { Run } from '../../analyzer/run/run';
import { unpackDump } from '../support/fixtures';
import { temporaryFolder } from '../support/temporary-folder';

const unpack = (name = 'nan_loss', version = '2.19') => unpackDump(`tensorflow/${name}`, version);
const fileOf = (dump: string, suffix: string) =>
  path.join(
    dump,
    fs.readdirSync(dump).find((name) => name.endsWith(`.${suffix}`))!,
  );

function readAll(run: Run): number {
  const runs = run.ranks.flatMap((rank) =>
    rank.stepNumbers().flatMap((step) => rank.step(step).calls.flatMap((call) => call.runs)),
  );
  const ports = runs.flatMap((one) => one.graph.nodes.flatMap((node) => [node.stacks, one.output({ node, slot: 0 })]));
  return ports.filter((reading) => 'kind' in reading && reading.kind !== 'missing').length;
}

function warnings(run: Run): string[] {
  assert.ok(readAll(run) > 0);
  return new Notices(run, 'sourceRoot').ofDump();
}

/** Changes the payloads of a file, and keeps their checksums right. */
function rewrite(file: string, change: (payload: Buffer, index: number) => Buffer | undefined): void {
  const content = fs.readFileSync(file);
  const records: Buffer[] = [];
  for (let at = 0, index = 0; at < content.length; index++) {
    const length = content.readUInt32LE(at);
    const payload = change(Buffer.from(content.subarray(at + 12, at + 12 + length)), index);
    const footer = Buffer.alloc(4);
    footer.writeUInt32LE(maskedChecksum(payload ?? footer));
    if (payload) records.push(content.subarray(at, at + 12), payload, footer);
    at += length + 16;
  }
  fs.writeFileSync(file, Buffer.concat(records));
}

test('of two runs in one folder the newer opens, and a warning names a file that opens the other', () => {
  const [dump, newer] = [unpack(), unpack('control_flow')];
  const older = fileOf(dump, 'metadata');
  for (const name of fs.readdirSync(newer))
    fs.copyFileSync(path.join(newer, name), path.join(dump, name.replace('.host.', '.other.')));
  const run = openRun(dump);
  assert.equal(run.ranks[0].stepNumbers().length, 4);
  assert.deepEqual(warnings(run), [`Reading ${dump}. Other dumps there: ${older}`]);
  assert.equal(openRun(older).ranks[0].stepNumbers().length, 6);
});

test('traces of an operator that has no record give one warning', () => {
  const dump = unpack();
  rewrite(fileOf(dump, 'graphs'), (payload) => (payload.includes('\x03Log') ? undefined : payload));
  assert.match(
    warnings(openRun(dump)).join('\n'),
    /^\S+graphs: a record names an operator that the dump does not define$/,
  );
});

test('files that a killed writer cut give one warning, and the steps before the cut', () => {
  const dump = unpack();
  for (const suffix of ['graph_execution_traces', 'execution', 'stack_frames']) {
    const file = fileOf(dump, suffix);
    fs.truncateSync(file, Math.floor(fs.statSync(file).size * 0.7));
  }
  const run = openRun(dump);
  assert.match(
    warnings(run).join('\n'),
    /^\S+traces: it ends in the middle of the record at byte \d+, as do 2 more files of its set$/,
  );
  assert.ok(run.ranks[0].stepNumbers().length >= 4);
});

test('calls whose executions are lost are told apart by their traces', () => {
  const dump = unpack('control_flow');
  const counts = (run: Run) => run.ranks[0].stepNumbers().map((step) => run.ranks[0].recordings(step).length);
  const whole = counts(openRun(dump));
  fs.truncateSync(fileOf(dump, 'execution'), 0);
  assert.deepEqual(counts(openRun(dump)), whole);
});

test('a damaged trace is reported, and the turns of loops in its call are not guessed', () => {
  const dump = unpack('control_flow');
  const file = fileOf(dump, 'graph_execution_traces');
  const content = fs.readFileSync(file);
  content[content.indexOf('while/truediv')] ^= 1;
  fs.writeFileSync(file, content);
  const run = openRun(dump);
  assert.match(
    warnings(run).join('\n'),
    /^\S+traces: the record at byte \d+ is damaged: its content fails the checksum$/,
  );
  const turns = (step: number) =>
    run.ranks[0]
      .step(step)
      .calls.at(-1)!
      .runs[0].graph.nodes.filter(({ name }) => name.startsWith('while/truediv'));
  assert.deepEqual([turns(0).length, turns(1).length], [0, 3]);
});

test('a ring buffer that dropped the early steps is reported with its remedy', () => {
  assert.match(
    warnings(openRun(unpack('nan_loss', '2.19-ring'))).join('\n'),
    /^\S+ .*ring buffer.*circular_buffer_size=-1$/,
  );
});

test('changed bytes in any file cause no crash, even under right checksums', () => {
  const dump = unpack('control_flow');
  const suffix = fc.constantFrom('graphs', 'execution', 'graph_execution_traces', 'stack_frames', 'source_files');
  const changes = fc.array(fc.tuple(fc.nat(300), fc.nat(400), fc.nat(255)), { minLength: 1, maxLength: 12 });
  const survives = fc.property(suffix, changes, (name, edits) => {
    const file = fileOf(dump, name);
    const original = fs.readFileSync(file);
    rewrite(file, (payload, index) => {
      for (const [record, at, byte] of edits) if (record === index) payload[at % payload.length] = byte;
      return payload;
    });
    const read = readAll(openRun(dump));
    fs.writeFileSync(file, original);
    return read > 0;
  });
  fc.assert(survives, fuzz(40));
});

for (const name of ['steps/3.statistics', 'graphstep_notes']) {
  test(`a recording whose ${name} is cut off says so`, () => {
    const dump = temporaryFolder();
    execFileSync('tar', ['-xzf', 'test/fixtures/recordings/tensorflow-1.tar.gz', '-C', dump]);
    const file = name.includes('/') ? path.join(dump, name) : fileOf(dump, name);
    fs.truncateSync(file, fs.statSync(file).size - 5);
    assert.deepEqual(
      openRun(dump).problems.map((problem) => [problem.file, problem.cause.replace(/\d+$/, 'N')]),
      [[file, 'it ends in the middle of the record at byte N']],
    );
  });
}

test('a call whose last traces are lost is not known to be finite, though the cut is between two records', () => {
  const dump = unpack('nan_loss', '2.19-full_health');
  const [whole] = openRun(dump).ranks;
  assert.equal(whole.isKnownFinite!(1), true);
  const kept = whole.recordings(0).length + Math.floor(whole.recordings(1).length / 2);
  rewrite(fileOf(dump, 'graph_execution_traces'), (payload, index) => (index < kept ? payload : undefined));
  assert.equal(openRun(dump).ranks[0].isKnownFinite!(1), false);
});
