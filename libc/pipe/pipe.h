#pragma once

#include <chcore/fd.h>

int pipe_import(const struct fd_description *description, struct file **file);
