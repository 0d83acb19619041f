"""How marks are written for MindSpore's parser. This module is imported after MindSpore."""
import ast
import re

from graphstep_recorder.mindspore.merged_forward import is_gradient, merged_stretch
from graphstep_recorder.mindspore.probe import NO_EVENT, PLACEHOLDER, Probes, copier
from graphstep_recorder.mindspore.vmap import Vmap
from graphstep_recorder.trace.marker import RESULT, Site, parse_beside
from graphstep_recorder.trace.syntax import attributes_changed
from graphstep_recorder.trace.writer import Function

ASSIGNS = re.compile("assign|scatter|index_add", re.IGNORECASE)


class Spelling:
    def __init__(self, probes: Probes, vmap: Vmap) -> None:
        self.probes = probes
        self.vmap = vmap
        self.repeats_marks = True
        # For each, whether another follows in its stretch.
        self.at_risk: dict[ast.stmt, bool] = {}
        self.namespace = {
            "graphstep_probe": probes.first,
            "graphstep_again": probes.again,
            "graphstep_anchor": copier(NO_EVENT, 0),
            "graphstep_hold": probes.hold,
            "graphstep_placeholder": PLACEHOLDER,
        }

    def mark(self, site: Site) -> str:
        arguments = ", ".join([str(self.probes.add(site)), *site.names, *site.spare]) + ","
        lines = [f"graphstep_probe({arguments})"]
        if isinstance(site.node, ast.FunctionDef) and site.enters and self.repeats_marks:
            stretch = merged_stretch(site.node) or []
            self.at_risk.update({statement: statement is not stretch[-1] for statement in stretch})
            lines += ["graphstep_log = ()"] if stretch else []
        elif site.node in self.at_risk:
            lines = [f"graphstep_again({arguments.split(',')[0]}, graphstep_log)", *lines] if is_gradient(site.node) else lines
            lines += [f"graphstep_log = graphstep_log + (({arguments}),)"] if self.at_risk[site.node] else []
        return "\n".join(lines)

    def around(self, statement: ast.stmt) -> tuple[str, str]:
        """Differentiating a `vmap` that reads weights drops every earlier effect, unless an edge holds on to them."""
        names = (getattr(node, "id", None) or getattr(node, "attr", "") for node in ast.walk(statement))
        self.probes.assigns |= bool(attributes_changed(statement)) or any(map(ASSIGNS.search, names))
        if not self.vmap.may_run_in(statement):
            return "", ""
        return "graphstep_held = graphstep_anchor(graphstep_placeholder)", "graphstep_hold(0, graphstep_held)"

    def place(self, node: ast.AST, beside: ast.stmt) -> None:
        """The compiler finds positions by tokens. These hold no text, so that it can never run that text again."""
        ast.copy_location(node, beside)
        token = getattr(beside, "first_token")
        empty = token._replace(string="", end=token.start, endpos=token.startpos)
        vars(node).update(first_token=empty, last_token=empty)

    def bracket(self, definition: ast.FunctionDef, function: Function) -> None:
        """Marks only where a function begins and where its last line returns."""
        last = definition.body[-1]
        text = f"{self.mark(Site(function, enters=True))}\n{RESULT} = None\n{self.mark(Site(function))}\nreturn {RESULT}"
        start, keep, end, give = parse_beside(text, last, self)
        setattr(keep, "value", getattr(last, "value"))
        definition.body = [start, *definition.body[:-1], keep, end, give]
