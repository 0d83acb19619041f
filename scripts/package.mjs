import { installAndBuild } from './setup.mjs';
import { writeVsix } from './vsix.mjs';

installAndBuild();
await writeVsix('graphstep.vsix');
