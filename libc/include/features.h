/* Programs written for Linux include it under this name. */
#pragma once

#include <sys/features.h>
