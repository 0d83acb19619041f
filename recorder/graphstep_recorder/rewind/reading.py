"""What a compiled call left in its results and in the weights, in one number for each tensor."""
import math
from typing import Any, Callable, Collection, Sequence

NAN, INFINITY = "NaN", "Inf"


class Reading:
    def __init__(
        self, names: Sequence[str], squares: Sequence[float], array_at: Callable[[int], Any], trained: Collection[str], scalars: list[float]
    ) -> None:
        """`squares` has the sum of each tensor's squares, which may overflow by itself. `trained` names the trainable weights.

        `scalars` are the results that are single numbers.
        """
        self.squares = squares
        self.scalars = scalars
        # Pairs of a tensor's name and a kind.
        self.faults: set[tuple[str, str]] = set()
        if not math.isfinite(sum(squares)):
            import numpy as np

            for position in (i for i, square in enumerate(squares) if not math.isfinite(square)):
                array = array_at(position)
                tests = ((NAN, np.isnan), (INFINITY, np.isinf))
                self.faults |= {(names[position], kind) for kind, test in tests if test(array).any()}
        self.breaks_weights = any(name in trained for name, _ in self.faults)

    def has_outgrown(self, earlier: "Reading") -> bool:
        """Whether a single result, or the norm of all, has grown tenfold."""
        pairs = [*zip(self.scalars, earlier.scalars), (sum(self.squares) ** 0.5, sum(earlier.squares) ** 0.5)]
        return any(abs(now) > 10 * abs(then) > 0 for now, then in pairs)

    def agrees_with(self, other: "Reading", tolerance: float) -> bool:
        """Numbers that are small beside the tolerance are left to rounding too."""
        pairs = [pair for pair in zip(self.squares, other.squares) if any(map(math.isfinite, pair))]
        are_close = all(math.isclose(a, b, rel_tol=tolerance, abs_tol=tolerance**2) for a, b in pairs)
        return are_close and self.faults == other.faults and len(self.squares) == len(other.squares)
