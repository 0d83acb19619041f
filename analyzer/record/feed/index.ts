/**
 * Gets a script ready to start from another recording. A port first runs eagerly, twice: for one step to show which
 * weights it has, and for a few with each layer given the reference's values. Both runs are ended there.
 */
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { causeOf, UserError } from '../../common/errors';
import { listed } from '../../common/text';
import { ISOLATED_FOLDER, openRun } from '../../open';
import type { Run } from '../../run/run';
import { faultOfMapping, type Mapping, type Pairing, pairWeights, runsOf } from '../../watch/port';
import { recordFirstSteps } from '../first-steps';
import type { JobHost } from '../job';
import { checkOptions, type RecordOptions, resolveIn } from '../options';
import { Recorder } from '../recorder';
import { feedPlan, ISOLATED_STEPS, isolationPlan, type WeightSources } from './plan';

const KEPT_OUTPUT = 4000;

function readMapping(file: string): Mapping {
  try {
    const mapping: unknown = JSON.parse(new TextDecoder().decode(fs.readFileSync(file)));
    const isWellFormed =
      mapping instanceof Object &&
      !Array.isArray(mapping) &&
      Object.values(mapping).every((name) => typeof name === 'string');
    if (!isWellFormed) throw new Error('it is no JSON object of names, such as {"attention.a": "attention.query"}');
    return mapping as Mapping;
  } catch (error) {
    throw new UserError(`Cannot use the mapping ${file}: ${causeOf(error)}.`);
  }
}

function openReference(folder: string): Run {
  const run = openRun(folder);
  if (!run.ranks[0]?.stepNumbers().includes(0))
    throw new UserError(`${folder} lacks step 0, which has the weights to start from.`);
  return run;
}

/** Records the first steps quietly. Throws a `UserError` if the script does not get through one. */
async function rehearse(options: RecordOptions, out: string, steps: number): Promise<Run> {
  let printed = '';
  const keep = (text: string): void => void (printed = (printed + text).slice(-KEPT_OUTPUT));
  const host: JobHost = {
    stdio: ['ignore', 'ignore', 'pipe'],
    output: (_stream, text) => keep(text),
    notice: (text) => keep(`${text}\n`),
  };
  const { program, module, command, args, python, cwd, env, minFreeMb, feedPlan } = options;
  const recorder = await Recorder.start(
    { program, module, command, args, python, cwd, env, minFreeMb, feedPlan, eager: true },
    host,
    out,
  );
  const { empty, diagnosis = '' } = await recordFirstSteps(recorder, steps);
  if (empty || recorder.folder.notes.eager)
    throw new UserError(
      `--feed-from first runs the script eagerly, to pair its weights, and that gave no whole step. ${diagnosis}\n${printed}`.trim(),
    );
  return openRun(out);
}

function requireSettled(pairing: Pairing, mapping: Mapping): void {
  const fault = faultOfMapping(pairing, mapping);
  if (fault) throw new UserError(`Cannot use the mapping: ${fault}.`);
  const { ambiguous, weights, units } = pairing;
  if (ambiguous.length > 0) {
    const entries = ambiguous.map(
      ({ unit, candidates }) =>
        `  ${JSON.stringify(unit.name)}: ${JSON.stringify(candidates.map(({ name }) => name).join(' or '))}`,
    );
    throw new UserError(
      `Some layers have the same shape and the same place as others, and their names do not tell which is which. ` +
        `Choose one for each in a JSON file, and give that with --mapping:\n{\n${entries.join(',\n')}\n}`,
    );
  }
  if (weights.length === 0 && units.own.length + units.theirs.length > 0)
    throw new UserError('No weight of the script has a counterpart in the reference.');
}

/** A script that is its own reference has the same names. */
function namesakes({ ranks: [rank] }: Run): WeightSources {
  const names = runsOf(rank!.step(0)).flatMap(({ graph }) =>
    graph.nodes.filter(({ kind }) => kind === 'weight').map(({ name }) => name),
  );
  return new Map(names.map((name) => [name, { name }]));
}

/** Whether the reference is this very script, run eagerly. */
function isSameScript({ recording, sourceCopies, framework }: Run, options: RecordOptions): boolean {
  const script = options.program && resolveIn(options, options.program);
  const copy = script && recording?.program === script && sourceCopies?.get(script);
  const textOf = (file: string) => new TextDecoder().decode(fs.readFileSync(file)).replaceAll('\r\n', '\n');
  return Boolean(copy && recording.mode === 'eager' && framework !== 'PyTorch' && textOf(copy) === textOf(script));
}

function requireFeedable({ framework }: Run, reference: Run): void {
  if (framework === 'MindSpore' || (framework === 'TensorFlow' && reference.framework === framework)) return;
  throw new UserError(
    `A ${framework} script cannot start from a ${reference.framework} recording. Record it with --eager, and feed the MindSpore script from that.`,
  );
}

/** As `Recorder.start`, with the feeding that the options ask for. */
export async function startRecorder(options: RecordOptions, host: JobHost, out?: string): Promise<Recorder> {
  if (typeof options.feedFrom !== 'string') {
    if (options.mapping !== undefined) throw new UserError('A mapping is for --feed-from, which is not given.');
    return Recorder.start(options, host, out);
  }
  const reference = openReference(resolveIn(options, options.feedFrom));
  const mapping = options.mapping === undefined ? {} : readMapping(resolveIn(options, options.mapping));
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'graphstep-feed-'));
  const remove = () => fs.rmSync(scratch, { recursive: true, force: true });
  const planned = (name: string, plan: object): RecordOptions => {
    fs.writeFileSync(path.join(scratch, name), JSON.stringify(plan));
    return { ...options, feedPlan: path.join(scratch, name) };
  };
  try {
    checkOptions(options);
    let [sources, isChannelsLast] = [namesakes(reference), false];
    const isolated = path.join(scratch, ISOLATED_FOLDER);
    if (!isSameScript(reference, options)) {
      host.notice('Running one step eagerly, to pair the weights.');
      const rehearsal = await rehearse(options, path.join(scratch, 'rehearsal'), 1);
      requireFeedable(rehearsal, reference);
      const step = rehearsal.ranks[0]!.step(0);
      const pairing = pairWeights(step, reference.ranks[0]!.step(0), mapping);
      requireSettled(pairing, mapping);
      host.notice(`${pairing.weights.length} weights are paired.`);
      for (const [side, weights] of [
        ['script', pairing.unpaired.own],
        ['reference', pairing.unpaired.theirs],
      ] as const)
        if (weights.length > 0) host.notice(`Only the ${side} has ${listed(weights.map(({ name }) => name))}.`);
      sources = new Map(pairing.weights.map(({ own, theirs, layout }) => [own.name, { name: theirs.name, layout }]));
      ({ isChannelsLast } = pairing);
      if (reference.recording?.mode === 'eager' && rehearsal.framework === 'MindSpore')
        await rehearse(
          planned('isolation.json', isolationPlan(reference, sources, pairing, step)),
          isolated,
          ISOLATED_STEPS,
        );
    }
    const recorder = await Recorder.start(
      planned('feed.json', feedPlan(reference, sources, isChannelsLast)),
      host,
      out,
    );
    void recorder.outcome.then(remove);
    if (fs.existsSync(isolated))
      fs.cpSync(isolated, path.join(recorder.folder.path, ISOLATED_FOLDER), { recursive: true });
    const weights = Object.fromEntries([...sources].map(([own, { name }]) => [own, name]));
    recorder.folder.note({ fed: { reference: reference.recording?.startedAt ?? '', weights } });
    return recorder;
  } catch (error) {
    remove();
    throw error;
  }
}
