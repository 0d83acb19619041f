/** Finds the programs that some suites need, and skips those suites by name on a machine that lacks them. */
import fs from 'node:fs';
import path from 'node:path';

export type Requirement = keyof typeof PROGRAMS;

/** The program that `variable` names or, when that is unset, the first of `names` on PATH. */
function findProgram(variable: string, names: string[]): string | undefined {
  const given = process.env[variable];
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  const candidates = given
    ? [path.resolve(given)]
    : names.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  return candidates.find((file) => fs.existsSync(file));
}

const PYTHON = {
  file: findProgram('GRAPHSTEP_PYTHON', []),
  absent: 'needs MindSpore 2.10: set GRAPHSTEP_PYTHON to a Python that has it',
};
const TF_PYTHON = {
  file: findProgram('GRAPHSTEP_TF_PYTHON', []),
  absent: 'needs TensorFlow 2.19: set GRAPHSTEP_TF_PYTHON to a Python that has it',
};
const OLDER_PYTHON = {
  file: findProgram('GRAPHSTEP_OLDER_PYTHON', []),
  absent: 'needs MindSpore 2.7: set GRAPHSTEP_OLDER_PYTHON to a Python that has it',
};
const OLDEST_PYTHON = {
  file: findProgram('GRAPHSTEP_OLDEST_PYTHON', []),
  absent: 'needs MindSpore 2.0: set GRAPHSTEP_OLDEST_PYTHON to a Python 3.9 that has it',
};
const TORCH_PYTHON = {
  file: findProgram('GRAPHSTEP_TORCH_PYTHON', []),
  absent: 'needs PyTorch and torchvision: set GRAPHSTEP_TORCH_PYTHON to a Python that has them',
};
const MODELS = {
  file: findProgram('GRAPHSTEP_MODELS', []),
  absent: 'needs the model libraries: set GRAPHSTEP_MODELS to a folder that scripts/install-model-libraries.sh filled',
};
const CHROMIUM = {
  file: findProgram('CHROMIUM', ['chromium', 'chromium-browser', 'google-chrome']),
  absent: 'needs Chromium: put it on PATH or set CHROMIUM',
};
const CODE_SERVER = {
  file: findProgram('CODE_SERVER', ['code-server']),
  absent: 'needs VS Code: put code-server on PATH or set CODE_SERVER',
};
const PYTEST = {
  file:
    findProgram('PYTEST', []) ??
    [path.join(path.dirname(PYTHON.file ?? ''), 'pytest')].find((file) => fs.existsSync(file)),
  absent: 'needs pytest: install it beside MindSpore 2.10, or set PYTEST',
};
const PYTHON_EXTENSION = {
  file: findProgram('GRAPHSTEP_PYTHON_EXTENSION', []),
  absent: "needs Microsoft's Python extension: set GRAPHSTEP_PYTHON_EXTENSION to its folder",
};
const MPI = { file: findProgram('MPIRUN', ['mpirun']), absent: 'needs Open MPI: put mpirun on PATH or set MPIRUN' };
const PROGRAMS = {
  mpi: [MPI],
  pytest: [PYTHON, PYTEST],
  mindspore: [PYTHON],
  tensorflow: [TF_PYTHON],
  torch: [TORCH_PYTHON, PYTHON],
  'older mindspore': [OLDER_PYTHON],
  'oldest mindspore': [OLDEST_PYTHON],
  'mindspore models': [PYTHON, MODELS],
  'tensorflow models': [TF_PYTHON, MODELS],
  chromium: [CHROMIUM],
  vscode: [CODE_SERVER, CHROMIUM],
  'python extension': [CODE_SERVER, CHROMIUM, PYTHON, PYTHON_EXTENSION],
};

/**
 * Options for `test` or `describe` that skip it, with the reason, where the requirement is absent.
 * With GRAPHSTEP_REQUIRE_ALL=1 an absent requirement throws instead, which fails the test file.
 */
export function needs(requirement: Requirement): { skip: string | false } {
  const missing = PROGRAMS[requirement].find((program) => !program.file);
  if (missing && process.env.GRAPHSTEP_REQUIRE_ALL === '1') throw new Error(`This suite ${missing.absent}`);
  return { skip: missing?.absent ?? false };
}

function pathOf(program: typeof PYTHON): string {
  if (!program.file) throw new Error(`This test ${program.absent}`);
  return program.file;
}

/** The Python that has MindSpore. Call it inside a test guarded by `needs('mindspore')`. */
export const pythonPath = (): string => pathOf(PYTHON);

/** The Python that has TensorFlow. Call it inside a test guarded by `needs('tensorflow')`. */
export const tensorflowPythonPath = (): string => pathOf(TF_PYTHON);

/** Call it inside a test guarded by `needs('older mindspore')`. */
export const olderPythonPath = (): string => pathOf(OLDER_PYTHON);

/** The Python that has MindSpore 2.0. Call it inside a test guarded by `needs('oldest mindspore')`. */
export const oldestPythonPath = (): string => pathOf(OLDEST_PYTHON);

/** The Python that has PyTorch. Call it inside a test guarded by `needs('torch')`. */
export const torchPath = (): string => pathOf(TORCH_PYTHON);

/** The folder of a framework's model libraries, for PYTHONPATH. */
export const librariesPath = (framework: 'mindspore' | 'tensorflow'): string =>
  path.join(pathOf(MODELS), framework, 'site-packages');

/** Call it inside a test guarded by `needs('mpi')`. */
export const mpirunPath = (): string => pathOf(MPI);

/** Call it inside a test guarded by `needs('pytest')`. */
export const pytestPath = (): string => pathOf(PYTEST);

/** Call it inside a test guarded by `needs('python extension')`. */
export const pythonExtensionPath = (): string => pathOf(PYTHON_EXTENSION);

/** The browser for Playwright. Call it inside a test guarded by `needs('chromium')`. */
export const chromiumPath = (): string => pathOf(CHROMIUM);
