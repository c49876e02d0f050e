"""The implementation of the `tools/chcore` command; `cli` is the way in."""
