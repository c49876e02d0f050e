"""Reading, checking and writing ELF files, cpio archives and disk images."""
