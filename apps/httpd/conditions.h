/*
 * The fields that make a request conditional (RFC 9110, section 13). httpd gives out no entity
 * tags, so only "*" can match. It serves no ranges, and so has to ignore If-Range.
 */
#pragma once

#include <time.h>

#include "status.h"
#include "text.h"

/* `fields` are the lines of a head that has been parsed. `modified` is 0 if it is not known. */
enum http_status http_judge_conditions(struct text fields, time_t modified, time_t now);
