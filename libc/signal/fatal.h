#pragma once

/* For misuse that cannot be returned as an error: logs the reason and aborts. */
_Noreturn void libc_fatal(const char *reason) __attribute__((cold));

/* Ends the process as that signal would, whatever its action. */
_Noreturn void die_of(int number);
