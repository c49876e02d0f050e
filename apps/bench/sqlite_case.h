/* One case of bench sqlite, wherever things are placed. It also compiles for Linux. */
#pragma once

#include "sqlite_workload.h"

/* Measures `operation` on a freshly loaded database at `path`, which it then removes. */
bool measure_records(const char *name, enum record_operation operation, const char *path);
