chcore_program(events TEST SOURCES
    boards.c epoll.c eventfd.c fifo.c kept.c local.c main.c passing.c remains.c scale.c sharing.c
    small.c ../net/helpers.c)
target_compile_definitions(events PRIVATE _GNU_SOURCE)
