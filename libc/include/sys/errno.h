/* Programs expect Linux's further numbers, such as ESOCKTNOSUPPORT, without asking for them. */
#pragma once

#ifndef __LINUX_ERRNO_EXTENSIONS__
#define __LINUX_ERRNO_EXTENSIONS__
#endif

#include_next <sys/errno.h>

#ifdef _GNU_SOURCE
/* argv[0], and what follows its last slash. GNU's programs need these for their messages. */
extern char *program_invocation_name;
extern char *program_invocation_short_name;
#endif
