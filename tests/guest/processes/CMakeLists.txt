chcore_program(processes TEST SOURCES children.c names.c requests.c roles.c)
