chcore_program(procmgr SOURCES
    config.c control.c elf_check.c elf_symbols.c inspect.c loader.c main.c names.c power.c reaper.c
    devices.c pci.c placer.c ranking.c report.c restart.c spawn.c table.c units.c
    inherit.c signals.c rewriting.c LIBRARIES rewriter)
chcore_file(system.conf /etc/system.conf)
