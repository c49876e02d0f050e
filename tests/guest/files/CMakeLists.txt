chcore_program(files TEST SOURCES
    basics.c directories.c leases.c locks.c main.c mappings.c programs.c requests.c relative.c
        sharing.c whole_locks.c restart.c)
