"""Runs a command in a terminal of 12 rows, and prints what it showed.

    python terminal.py '[[TEXT TO WAIT FOR, KEYS TO SEND], ...]' COMMAND...
"""
import fcntl
import json
import os
import pty
import signal
import struct
import sys
import termios

pid, terminal = pty.fork()
if pid == 0:
    fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", 12, 200, 0, 0))
    os.execv(sys.argv[2], sys.argv[2:])

signal.alarm(90)
shown = b""
for expected, keys in json.loads(sys.argv[1]):
    while expected.encode() not in shown:
        chunk = os.read(terminal, 65536)
        print(chunk.decode(errors="replace"), end="", flush=True)
        shown += chunk
    shown = shown.split(expected.encode(), 1)[1]
    os.write(terminal, keys.encode())
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
