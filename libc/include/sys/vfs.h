/* The older name of this header. */
#pragma once

#include <sys/statfs.h>
