"""The API and the pages. A route parses its request, calls a use case, and renders the reply."""
