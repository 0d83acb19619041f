"""Starts the recorder in each Python process of a job. Python imports this file itself, when its folder is on PYTHONPATH.

Any version of Python may read it.
"""
import importlib
import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != HERE]

# The interpreter may have a file of this name too.
ours = sys.modules.pop(__name__)
try:
    importlib.import_module(__name__)
except ImportError:
    sys.modules[__name__] = ours

if sys.version_info >= (3, 9):  # noqa: UP036
    sys.path.insert(0, os.path.dirname(HERE))
    try:
        from graphstep_recorder.start import start
    finally:
        del sys.path[0]
    start()
elif os.environ.get("GRAPHSTEP_SCRIPT"):
    os._exit(1)
