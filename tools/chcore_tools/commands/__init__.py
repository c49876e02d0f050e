"""One module for each subcommand that users type. Each has `main(argv) -> int`."""
