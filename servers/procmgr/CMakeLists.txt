chcore_program(procmgr SOURCES
    affinity.c authority.c config.c control.c devices.c elf_check.c elf_symbols.c exec.c
    groups.c inherit.c inspect.c jobs.c
    loader.c main.c names.c pci.c placer.c power.c program.c ranking.c reaper.c report.c restart.c
    rewriting.c sandbox.c signals.c spaces.c
    spawn.c table.c timers.c units.c ../../elf/binary.c)
chcore_file(system.conf /etc/system.conf)
