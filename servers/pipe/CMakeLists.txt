chcore_program(pipe SOURCES counter.c local.c local_option.c local_transfer.c main.c message.c
    pipe.c table.c)
