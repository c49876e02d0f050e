/* Programs expect Linux's further numbers, such as ESOCKTNOSUPPORT, without asking for them. */
#pragma once

#ifndef __LINUX_ERRNO_EXTENSIONS__
#define __LINUX_ERRNO_EXTENSIONS__
#endif

#include_next <sys/errno.h>
