/* /dev/null. */
#pragma once

#include <chcore/fd.h>

int null_open(int flags, struct file **file);
