"""Points MindSpore at the recorder's dump configuration, whichever one the script names."""
import json
import os
from typing import Any

from graphstep_recorder.channel import Channel
from graphstep_recorder.claim import Claim

VARIABLE = b"MINDSPORE_DUMP_CONFIG"


class DumpConfig:
    """MindSpore reads the variable when it first runs an operator. `os.environ` keeps what the script puts there."""

    def __init__(self, config: dict[str, Any], claim: Claim, channel: Channel) -> None:
        self.config = config
        self.claim = claim
        self.put, unset = os.putenv, os.unsetenv

        def putenv(name: Any, value: Any) -> None:
            if os.fsencode(name) == VARIABLE:
                channel.warn("ownConfig")
            else:
                self.put(name, value)

        def unsetenv(name: Any) -> None:
            if os.fsencode(name) != VARIABLE:
                unset(name)

        os.environb[VARIABLE] = self.write()
        vars(os).update(putenv=putenv, unsetenv=unsetenv)
        os.register_at_fork(after_in_child=self.after_fork)

    def write(self) -> bytes:
        self.config["common_dump_settings"]["path"] = self.claim.folder
        with open(f"{self.claim.folder}.json", "w", encoding="utf-8") as file:
            json.dump(self.config, file)
        return os.fsencode(file.name)

    def after_fork(self) -> None:
        if self.claim.is_won is None:
            self.claim.open()
            self.put(VARIABLE, self.write())
