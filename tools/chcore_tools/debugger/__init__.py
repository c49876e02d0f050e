"""What `chcore gdb` and `chcore trace` need beyond the command line."""
