import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, describe, test } from 'node:test';
import fc from 'fast-check';
import { irGraphs, isIr, operandsOf, parseIr, placeOf } from '../../analyzer/formats/ir';
import { fuzz } from '../support/fuzz';
import { type Client, startServer } from './lsp-client';
import { fixture, FIXTURES, project } from './support';

const REAL = (fs.readdirSync(FIXTURES, { recursive: true }) as string[]).filter((name) => name.endsWith('.ir'));
const BUILD = 'ir/2.10.0/graph_build_0_0132.ir';
const FINAL = 'ir/2.10.0/31_validate_0265.ir';

/** Synthetic, in the layout that the documentation gives for 1.x. */
const DAT = `# [No.1] 1_outer.7
# In file net.py(4)/    def construct(self, a):/
funcgraph fg_7(
        %para1 : Tensor(F32)[2, 3]    # a
    ) {
    %1 : Tensor(F32)[3] = FuncGraph::fg_8(%para1)    #(Tensor(F32)[2, 3])    # fg_8=2_inner.8 #scope: Default
      # In file net.py(5)/        return total(a)/#[CNode]2
    Primitive::Return{prim_type=1}(%1)    #(Tensor(F32)[3]) #scope: Default
}

# [No.2] 2_inner.8
funcgraph fg_8(
        %para2 : Tensor(F32)[2, 3]    # b
    ) {
    %1 : Tensor(F32)[3] = PrimitivePy::ReduceSum{prim_type=2}[keep_dims=Bool(0)](%para2, I64(0))    #(Tensor(F32)[2, 3], I64) #scope: Default/sum-Sum
      # In file net.py(2)/    s = b.sum(0)/#s
    Primitive::Return{prim_type=1}(%1)    #(Tensor(F32)[3]) #scope: Default
}
`;

test('every node of the real files is read, and every reference resolves', () => {
  for (const name of REAL) {
    const text = fixture(name);
    const ir = parseIr(text.replaceAll('\n', '\r\n'));
    const nodes = ir.graphs.flatMap((graph) => graph.nodes);
    assert.equal(nodes.length, text.match(/^ {2}(%\d+|Return)\(/gm)!.length, name);
    const named = nodes.flatMap((node) => operandsOf(node).map(({ text }) => ({ text, node })));
    const lost = named.filter(({ text, node }) => /^[%@$]/.test(text) && !ir.resolve(text, node.graph));
    assert.deepEqual(
      lost.map(({ text }) => text),
      [],
      name,
    );
  }
});

test('a graph has the operators, shapes, scopes and lines that the network has', () => {
  for (const name of [BUILD, 'ir/2.0.0/graph_build_0_0087.ir']) {
    const [graph] = irGraphs(fixture(name));
    const mul = graph.nodes.find(({ type }) => type === 'Mul')!;
    assert.deepEqual(
      mul.operands.map(({ node }) => `${node.kind} ${node.name}`),
      ['input x', 'weight block.gain'],
    );
    assert.deepEqual(
      [mul.outputs, mul.scope],
      [[{ dtype: 'float32', shape: [2, 3] }], [{ name: 'block', className: 'Gain' }]],
    );
    assert.deepEqual(
      mul.stacks[0].filter(({ library }) => !library).map(({ line }) => line),
      [15, 24],
    );
    assert.deepEqual(graph.results, [{ node: mul, slot: 0 }]);
  }
});

test('the .dat form is read too', () => {
  const [outer, inner] = irGraphs(DAT);
  const sum = inner.nodes.find(({ type }) => type === 'ReduceSum')!;
  assert.deepEqual(
    [outer.name, sum.outputs, sum.attributes],
    ['1_outer.7', [{ dtype: 'float32', shape: [3] }], { keep_dims: false }],
  );
  const { graphs, references } = parseIr(DAT);
  assert.deepEqual([graphs[1].nodes[0].name, placeOf(graphs[1].nodes[0])!.line], ['s', 2]);
  assert.deepEqual(
    references.map(({ span, targets }) => `${span.line}>${targets.map((target) => target.span.line).join()}`),
    ['6>12', '6>4', '8>6', '15>13', '17>15'],
  );
});

/** Cut down from what MindSpore 2.10 wrote for a loop that reads `h`, which is assigned twice before it. */
const CLOSURE = `# IR entry: @outer_1
%para1_x: <Tensor[Float32], (3)>
%para2_my weight: <Ref[Tensor[Float32]], (3), ref_key=my weight, is_parameter>  :  has_default

subgraph @outer_1() {
  %0(h) = PrimFunc_Mul(%para1_x, %para2_my weight)
      : (<Tensor[Float32], (3)>, <Tensor[Float32], (3)>) -> (<Tensor[Float32], (3)>)
  %1(CNode_2) = Print("{
}
", %0)
      : (<String, NoShape>, <Tensor[Float32], (3)>) -> (<Tensor[Int32], (1)>)
  %2(h) = PrimFunc_Tanh(%0)
      : (<Tensor[Float32], (3)>) -> (<Tensor[Float32], (3)>)
  Return(%2)
      : (<Tensor[Float32], (3)>)
}

subgraph @inner_3 parent: [subgraph @outer_1](%para3_f) {
  %0(y) = f($(@outer_1:h))
      : (<Tensor[Float32], (3)>) -> (<Tensor[Float32], (3)>)
  Return(%0)
      : (<Tensor[Float32], (3)>)
}
`;

test('a weight with a space in its name, a string of several lines and a called parameter are read', () => {
  const described = irGraphs(CLOSURE).map(({ nodes }) =>
    nodes
      .filter(({ inputs }) => inputs.length > 0)
      .map(
        ({ type, inputs }) =>
          `${type}: ${inputs.map(({ kind, name }) => (kind === 'constant' ? kind : `${kind} ${name}`)).join(', ')}`,
      ),
  );
  assert.deepEqual(described, [
    ['Mul: input x, weight my weight', 'Print: constant, kernel Default/Mul-%0', 'Tanh: kernel Default/Mul-%0'],
    ['call: carried h, carried f'],
  ]);
});

test('IR that was pasted from a web page reads the same', () => {
  const text = fixture(BUILD);
  const summary = (given: string) =>
    irGraphs(given)[0].nodes.map(({ name, outputs, stacks }) => ({ name, outputs, stacks }));
  assert.deepEqual(summary(text.replaceAll(' ', '\u00a0')), summary(text));
});

test('long runs of one character are read at once', () => {
  const started = performance.now();
  const lines = ['%para1_x: ', '%para1_x', 'subgraph @g() {\n  %1 = F()    #(', '  %2 = F($(@'].flatMap((start) =>
    [' ', ':'].map((filler) => `${start}${filler.repeat(90_000)}x`),
  );
  assert.equal(irGraphs(lines.join('\n')).length, 2);
  assert.ok(performance.now() - started < 3000);
});

test('other files with these extensions are not IR', () => {
  for (const text of ['1.0 2.0\n', '# [No.1] results\n', '[Device tensor stores]\n', 'subgraph cluster_0 {\n'])
    assert.ok(!isIr(text));
  assert.throws(() => irGraphs('1.0 2.0\n'), /not MindSpore IR/);
});

test('a damaged file is read as far as it goes, with every edge and place intact', () => {
  const junk = fc.constantFrom('', '(', ')', '"', '[', '\n', '}\n', '%1', '@', '$(', ', ');
  fc.assert(
    fc.property(
      fc.constantFrom(DAT, ...REAL.map(fixture)),
      fc.nat(),
      fc.nat(300),
      junk,
      (whole, at, removed, added) => {
        const cut = at % whole.length;
        const text = whole.slice(0, cut) + added + whole.slice(cut + removed);
        const { references, lines, entry } = parseIr(text);
        assert.ok(references.every(({ span }) => /^[%@$f]/.test(lines[span.line - 1].slice(span.start, span.end))));
        for (const { nodes } of entry && isIr(text) ? irGraphs(text) : []) {
          assert.ok(nodes.every((node, i) => node.index === i && node.inputs.every((input) => input.index < i)));
        }
      },
    ),
    fuzz(200),
  );
});

describe('IR over LSP', () => {
  const names = REAL.filter((name) => name.startsWith('ir/2.10.0'));
  const root = project({
    ...Object.fromEntries(names.map((name) => [name, fixture(name)])),
    'tiny_net.py': fixture('tiny_net.py'),
    'table.dat': '%1 %2\n',
    'closure.ir': CLOSURE,
    'large/00_parse_0000.ir': '',
  });
  const lines = fixture(FINAL).split('\n');
  /** The line and column of `word` on the first line that holds `context`. */
  const at = (context: string, word: string): [number, number] => {
    const index = lines.findIndex((text) => text.includes(context));
    return [index + 1, lines[index].indexOf(word) + 2];
  };
  const textAt = ({ range }: any) => lines[range.start.line].slice(range.start.character, range.end.character + 9);
  let client: Client;
  before(async () => {
    client = await startServer(root);
    await Promise.all([client.open(FINAL, 'mindspore-ir'), client.open('table.dat', 'plaintext')]);
  });
  after(() => client.stop());

  test('a number leads to the node of its own subgraph, and a name to the subgraph', async () => {
    assert.equal(textAt(await client.ask('definition', FINAL, ...at('Depend(%0, %para5', '%0'))), '%0(equiv_8_');
    const { range } = await client.ask('definition', FINAL, ...at('FuncUnion(@85', '@87'));
    assert.match(lines[range.start.line], /^subgraph @87_/);
    const uses = await client.ask('references', FINAL, ...at('%6(', '%6'), { context: { includeDeclaration: false } });
    assert.deepEqual(uses.map(textAt), ['%6, I64(1))', '%6, I64(0))']);
  });

  test('a name that several nodes share leads to all of them, and is not taken for the first', async () => {
    await client.open('closure.ir', 'mindspore-ir');
    const places = await client.ask('definition', 'closure.ir', 19, 16);
    assert.deepEqual(
      places.map(({ range }: any) => range.start.line + 1),
      [6, 12],
    );
    assert.match((await client.ask('hover', 'closure.ir', 19, 16)).contents.value, /One of 2 values named h/);
  });

  test('a stage that cannot be read is not said to lack the line', async () => {
    const file = path.join(root, 'large/00_parse_0000.ir');
    fs.truncateSync(file, 65 << 20);
    const source = { file: path.join(root, 'tiny_net.py'), line: 26 };
    const report = await client.request('graphstep/irOfLine', { folder: path.dirname(file), source });
    assert.match(report, /Not read:.*larger than 64 MiB/);
    assert.doesNotMatch(report, /no node|No saved stage/);
    await assert.rejects(client.request('graphstep/irListing', { file }), /larger than 64 MiB/);
  });

  test('a hover gives the types and the Python line', async () => {
    const { contents } = await client.ask('hover', FINAL, ...at('%3(', '%1'));
    assert.match(contents.value, /%1 = Mul: float32 \(2, 3\)\n.*%0: float32 \(3,\)\n.*tiny_net.py:15/s);
  });

  test('it has an outline, folds and links to Python', async () => {
    const symbols = await client.ask('documentSymbol', FINAL);
    assert.equal(
      symbols.filter(({ name }: any) => name.startsWith('@')).length,
      Number(/subgraphs: (\d+)/.exec(lines[1])![1]),
    );
    const folds = await client.ask('foldingRange', FINAL);
    assert.deepEqual([lines[folds[0].startLine].slice(0, 10), lines[folds[0].endLine]], ['subgraph @', '}']);
    const targets = new Set((await client.ask('documentLink', FINAL)).map(({ target }: any) => target));
    assert.ok(targets.has(`${client.uri('tiny_net.py')}#L26`));
    assert.ok([...targets].every((target: any) => target.includes('tiny_net.py')));
  });

  test('a .dat file that is not IR gets no answers', async () => {
    for (const method of ['documentSymbol', 'foldingRange', 'hover'])
      assert.equal(await client.ask(method, 'table.dat'), null);
  });

  test("a Python line's nodes are listed for each stage, and two stages can be compared", async () => {
    const [folder, source] = [path.join(root, 'ir'), { file: path.join(root, 'tiny_net.py'), line: 26 }];
    const stages = await client.request('graphstep/irStages', { folder });
    assert.deepEqual(
      stages.map((file: string) => path.basename(file).slice(0, 8)),
      ['01_type_', 'graph_bu', '31_valid'],
    );
    const report = await client.request('graphstep/irOfLine', { folder, source });
    assert.match(report, /### .*01.*Tanh\(float32 \(2, 3\)\).*### .*31.*TanhGrad.*no node for it: 1.*graph\\_build/s);
    assert.doesNotMatch(report, /Mul/);
    const [first, last] = await Promise.all(
      [0, 2].map((i) => client.request('graphstep/irListing', { file: stages[i], source })),
    );
    const shared = first.split('\n').filter((line: string) => line.includes('Tanh') && last.includes(line));
    assert.deepEqual(shared, ['  Tanh(float32 (2, 3)) -> float32 (2, 3)  # tiny_net.py:26']);
  });
});
