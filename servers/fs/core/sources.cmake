# The file system proper, which the server, the host's tool and the unit tests each compile.
set(FS_CORE_SOURCES
    batch.c bookmark.c cache.c check.c directory.c file.c inode.c log.c map.c mkfs.c names.c path.c
    replay.c space.c volume.c)
list(TRANSFORM FS_CORE_SOURCES PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
