/* The older name of <syslog.h>. */
#pragma once

#include <syslog.h>
