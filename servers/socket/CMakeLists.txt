chcore_program(socket SOURCES main.c option.c setup.c stack.c table.c transfer.c wait.c)
chcore_optimize_whole(socket)
