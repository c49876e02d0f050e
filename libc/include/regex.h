/* newlib's, which uses off_t without declaring it. */
#pragma once

#include <sys/types.h>

#include_next <regex.h>
