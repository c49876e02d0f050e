/* Descriptors for the kernel's console. All of a process's share one line discipline. */
#pragma once

#include <chcore/fd.h>

int console_open(int flags, struct file **file);
