include(core/sources.cmake)
chcore_program(fs SOURCES
    by_handle.c by_name.c counting.c disk.c handle.c lease.c locking.c main.c mount.c ranges.c
    seed.c turn.c views.c whole_lock.c ${FS_CORE_SOURCES})

chcore_optimize_whole(fs)
