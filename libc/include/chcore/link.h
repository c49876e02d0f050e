/* Other names for `struct service` and SERVICE of <chcore/service.h>, which describes links. */
#pragma once

#include <chcore/service.h>

#define link_source service
#define LINK_SOURCE SERVICE
