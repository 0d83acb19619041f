// Runs on `npm install`, `npm pack`, F5 and an install from git. The last two may come without the development dependencies.
import { installAndBuild } from './setup.mjs';

const { npm_config_global: isGlobal, npm_config_install_links: copies } = process.env;
if (isGlobal === 'true' && copies !== 'true' && /[\\/]git-clone[^\\/]*$/.test(process.cwd())) {
  // npm would link the command to its temporary clone, delete the clone, and report success.
  console.error('To install Graphstep globally from git, add --install-links to the npm command.');
  process.exit(1);
}
installAndBuild(process.argv.slice(2));
