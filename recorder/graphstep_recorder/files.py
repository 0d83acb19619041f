"""Tells whose a Python file is."""
import os
import re

RECORDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__))) + os.sep
STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
INSTALLED = re.compile(r"/(site|dist)-packages/")


def is_ours(file: str) -> bool:
    return file.startswith(RECORDER)


def is_installed(file: str) -> bool:
    return bool(INSTALLED.search(file))


def is_interpreters(file: str) -> bool:
    return file.startswith(STANDARD_LIBRARY) and not is_installed(file)
