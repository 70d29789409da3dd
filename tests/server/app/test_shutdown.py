import asyncio
import contextlib

from genserver.app import shutdown


def test_a_task_that_swallows_its_cancellation_does_not_keep_us_running(monkeypatch):
    monkeypatch.setattr(shutdown, "_CLEAN_UP_SECONDS", 0.01)

    async def deaf_once():
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        await asyncio.Event().wait()

    async def chores():
        async with asyncio.TaskGroup() as group:
            group.create_task(deaf_once())

    async def main():
        spared, running = asyncio.all_tasks(), asyncio.create_task(chores())
        await asyncio.sleep(0.01)
        async with asyncio.timeout(30):
            await shutdown.cancel_tasks([running], spared)
        return running.cancelled()

    assert asyncio.run(main())
