chcore_program(probes SOURCES main.c DEST /libexec)
