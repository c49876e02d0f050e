/* The syntax of a host and its port, in a Host field or a URL (RFC 3986, section 3.2). */
#pragma once

#include "text.h"

/* The name may be empty, as in the Host field for a target that has no host. */
bool http_is_host(struct text host);
