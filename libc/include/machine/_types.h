/*
 * Widens newlib's 16-bit ino_t. That changes struct stat, so newlib itself is built with this file
 * in place of its own.
 */
#pragma once

#include <machine/_default_types.h>

#define __machine_ino_t_defined
typedef __uint64_t __ino_t;
