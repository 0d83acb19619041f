/** A process's place among those that `mpirun` or `srun` started. */
import { UserError } from '../common/errors';

export interface TaskShare {
  readonly task: number;
  readonly tasks: number;
}

type Environment = Readonly<Record<string, string | undefined>>;

/** Slurm lists the hosts' counts in short, as in `2(x3),1`. */
function slurmTasksOnHost({
  SLURM_STEP_TASKS_PER_NODE: counts = '',
  SLURM_NODEID: host,
}: Environment): string | undefined {
  let remaining = Number(host);
  for (const [, count, hosts = 1] of counts.matchAll(/(\d+)(?:\(x(\d+)\))?/g)) {
    if ((remaining -= Number(hosts)) < 0) return count;
  }
  return undefined;
}

/** Among all tasks, and among those on this host. Without a launcher it is the only one. */
export function placesIn(env: Environment): { all: TaskShare; onHost: TaskShare } {
  // An `mpirun` inside a Slurm job has both kinds of variable, and its own count. A batch script is no job step.
  const launchers = [
    ['OMPI_COMM_WORLD_RANK', 'OMPI_COMM_WORLD_SIZE', 'OMPI_COMM_WORLD_LOCAL_RANK', env['OMPI_COMM_WORLD_LOCAL_SIZE']],
    ['PMI_RANK', 'PMI_SIZE', 'MPI_LOCALRANKID', env['MPI_LOCALNRANKS'] ?? slurmTasksOnHost(env)],
    ['SLURM_PROCID', 'SLURM_STEP_NUM_TASKS', 'SLURM_LOCALID', slurmTasksOnHost(env)],
  ] as const;
  const [task, tasks, local, locals] = launchers.find(([own, count]) => env[own] && env[count]) ?? [];
  const placeOf = (own = '0', count = '1'): TaskShare => {
    const place = { task: Number(own), tasks: Number(count) };
    if (/^\d{1,6} \d{1,6}$/.test(`${own} ${count}`) && place.task < place.tasks) return place;
    throw new UserError(`The launcher's variables say that this is task ${own} of ${count}.`);
  };
  return task
    ? { all: placeOf(env[task], env[tasks]), onHost: placeOf(env[local] ?? env['SLURM_LOCALID'], locals) }
    : { all: placeOf(), onHost: placeOf() };
}

/** The same for all the tasks of one launch. MPICH gives its tasks nothing of the kind. */
export function launchIn(env: Environment): string | undefined {
  if (env['OMPI_COMM_WORLD_RANK']) return env['PMIX_NAMESPACE'];
  if (env['MPI_LOCALNRANKS'] || !env['SLURM_STEP_ID']) return undefined;
  return `${env['SLURM_JOB_ID']}.${env['SLURM_STEP_ID']}`;
}
