chcore_program(sh SOURCES
    builtins.c editor.c expand.c interrupt.c jobs.c keys.c main.c memory.c parse.c redirect.c run.c
    shell.c)
