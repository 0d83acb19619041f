"""Trains in a child process, which `multiprocessing` starts in the way that the first argument names."""
import multiprocessing
import sys

from pkg.train import main

if __name__ == "__main__":
    child = multiprocessing.get_context(sys.argv[1]).Process(target=main, args=sys.argv[2:])
    child.start()
    child.join()
