# It can make no system call to get memory, so arena.c takes the C library's place for that.
add_library(rewriter-arena INTERFACE)
target_sources(rewriter-arena INTERFACE arena.c)
target_link_options(rewriter-arena INTERFACE -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free)

chcore_program(rewriter-process OUTPUT rewriter DEST /lib SOURCES answer.c main.c
    LIBRARIES rewriter rewriter-arena)
