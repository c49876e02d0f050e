"""Subcommands that the CMake build calls. Each has `main(argv) -> int`."""
