"""Why a job has to be dumped as it goes, in words that follow "because"."""
from typing import Optional

from graphstep_recorder.channel import Channel


def may_wait(channel: Channel, can_run_again: bool, has_optimizer: bool, own_reason: Optional[str] = None) -> bool:
    """Call this before a compiled call from which on the job would train without a dump."""
    reasons = [
        not can_run_again and "its first compiled call cannot be run again by itself",
        own_reason,
        not has_optimizer and "it has no optimizer, whose updates would show a NaN",
    ]
    reason = next(filter(None, reasons), None)
    if reason:
        channel.report("obstacle", reason=reason)
    return not reason
