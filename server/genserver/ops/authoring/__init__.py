"""An author's tools, which need no server."""
