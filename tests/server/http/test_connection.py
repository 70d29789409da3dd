import asyncio
import gc
import socket
import struct

import uvicorn
from starlette.responses import PlainTextResponse

from genserver.http.server.connection import ConnectionMiddleware, EventLoop


def live_protocols(config):
    gc.collect()
    return sum(type(each) is config.http_protocol_class for each in gc.get_objects())


def test_a_connection_that_is_reset_while_idle_is_freed():
    app = ConnectionMiddleware(PlainTextResponse("sample"))
    options = {"http": "httptools", "lifespan": "off", "timeout_keep_alive": 10**9}
    server = uvicorn.Server(config := uvicorn.Config(app, log_config=None, **options))

    async def reset_one(listener):
        serving = asyncio.create_task(server.serve([listener]))
        reader, writer = await asyncio.open_connection(*listener.getsockname())
        writer.write(b"GET / HTTP/1.1\r\nhost: sample\r\n\r\n")
        await reader.readuntil(b"sample")
        assert live_protocols(config) == 1
        at_once = struct.pack("ii", 1, 0)
        writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, at_once)
        writer.transport.abort()
        async with asyncio.timeout(20):
            while live_protocols(config):
                await asyncio.sleep(0.05)
        server.should_exit = True
        await serving

    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        asyncio.Runner(loop_factory=EventLoop) as runner,
    ):
        runner.run(reset_one(listener))
