chcore_program(pthreads TEST SOURCES main.c attributes.c cancel.c locks.c semaphores.c system.c)
target_compile_definitions(pthreads PRIVATE _GNU_SOURCE)
