#pragma once

#include <time.h>

/* Every field, or for NULL the error. The text lasts until the next call. */
const char *date_fields(const struct tm *date);

void use_zone(const char *zone);
