// Stands in for `ssh HOST graphstep dap`: it starts the adapter elsewhere, and passes on nothing but the bytes.
const { spawn } = require('node:child_process');

const [home, ...command] = process.argv.slice(2);
const child = spawn(process.execPath, command, { cwd: home, env: { HOME: home }, stdio: ['pipe', 'pipe', 'inherit'] });
process.stdin.pipe(child.stdin);
child.stdout.pipe(process.stdout);
child.on('close', (code) => process.exit(code));
