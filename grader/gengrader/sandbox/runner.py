"""Running a job in the sandbox, in as many children as it takes."""

import dataclasses
import time
from collections.abc import Callable
from typing import Self

from gengrader.sandbox.conversation import Conversation, NeedsScience
from gengrader.sandbox.protocol import (
    Job,
    Kit,
    Mode,
    Outcome,
)
from gengrader.sandbox.zygote_handle import Zygote

_KEEP_SECONDS = 45


class Sandbox:
    """One job at a time. Zygotes start when first needed, and again if they die."""

    def __init__(self, mode: Mode) -> None:
        self.mode = mode
        self._zygotes: dict[Kit, Zygote] = {}
        self._used_at: dict[Kit, float] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        while self._zygotes:
            self._zygotes.popitem()[1].close()

    def prepare(self) -> None:
        """Work to do while no one waits: ready the next child, and free unused memory."""
        self.zygote("plain")
        for kit, zygote in list(self._zygotes.items()):
            if time.monotonic() - self._used_at[kit] > _KEEP_SECONDS or not zygote.is_alive:
                self._zygotes.pop(kit).close()
            else:
                zygote.prepare()

    def run(
        self,
        job: Job,
        slice_seconds: float | None = None,
        meanwhile: Callable[[], object] = object,
    ) -> dict[str, Outcome]:
        """A function that loops, dies or runs out of memory ends its child, and no other function.

        `meanwhile` is called while each child works on another core.
        """
        outcomes: dict[str, Outcome] = {}
        science, at_once = False, len(job.calls)
        while remaining := [calls for calls in job.calls if calls.name not in outcomes][:at_once]:
            zygote = self.zygote("science" if science else "plain")
            try:
                with Conversation(zygote, may_ask_for_science=not science) as conversation:
                    reached = conversation.outcomes(
                        dataclasses.replace(job, calls=remaining), slice_seconds, meanwhile
                    )
                outcomes |= reached
                if not reached:
                    at_once = 1  # Alone, each function runs only the statements that it needs.
            except NeedsScience:
                science = True
        return outcomes

    def zygote(self, kit: Kit) -> Zygote:
        if kit in self._zygotes and not self._zygotes[kit].is_alive:
            self._zygotes.pop(kit).close()
        if kit not in self._zygotes:
            self._zygotes[kit] = Zygote(self.mode, kit)
        self._used_at[kit] = time.monotonic()
        return self._zygotes[kit]
