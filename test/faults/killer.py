"""Dumps scripts with real MindSpore, and kills each with SIGKILL once its dump has a given number of files.

    python killer.py JOBS

JOBS is a JSON list of {script, dump, config, files}. Without `files` the script runs to its end. Each job is a fork of
this process, so MindSpore is imported once. It prints each job's exit code, which is negative after a signal.
"""
import json
import os
import runpy
import signal
import sys
import time

import mindspore  # noqa: F401


def count_files(folder):
    return sum(len(files) for _, _, files in os.walk(folder))


def run(job):
    child = os.fork()
    if child == 0:
        os.environ["MINDSPORE_DUMP_CONFIG"] = job["config"]
        os.dup2(2, 1)
        try:
            runpy.run_path(job["script"], run_name="__main__")
        except BaseException:
            sys.excepthook(*sys.exc_info())
            os._exit(1)
        if "files" in job:
            signal.pause()
        os._exit(0)
    while "files" in job and count_files(job["dump"]) < job["files"]:
        if os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            break
        time.sleep(0.001)
    if "files" in job:
        os.kill(child, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


print(json.dumps([run(job) for job in json.loads(sys.argv[1])]))
