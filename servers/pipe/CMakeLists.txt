chcore_program(pipe SOURCES main.c table.c transfer.c watch.c)
