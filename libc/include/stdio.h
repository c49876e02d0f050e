/* newlib's, and two functions that it has only under other names. */
#pragma once

#include_next <stdio.h>

#if __POSIX_VISIBLE >= 200809
ssize_t getline(char **line, size_t *capacity, FILE *stream) __asm__("__getline");
ssize_t getdelim(char **line, size_t *capacity, int end, FILE *stream) __asm__("__getdelim");
#endif
