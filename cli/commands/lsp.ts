import { createConnection } from 'vscode-languageserver/node';
import { serve } from '../../language-server/server';

export const serveStdio = (): void => serve(createConnection(process.stdin, process.stdout));
