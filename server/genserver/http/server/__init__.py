"""The ASGI application, and running it."""
