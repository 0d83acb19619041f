"""The libraries import Matplotlib, and nothing here plots."""
import sys
from unittest.mock import MagicMock

sys.modules["matplotlib"] = sys.modules["matplotlib.pyplot"] = MagicMock(__path__=[])
