"""For pytest."""
from pkg.train import main


def test_trains():
    main("4")
