"""An assignment as its author declares it: loading it, its keys, and drawing a fair instance."""
