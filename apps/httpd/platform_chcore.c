#include "platform.h"

#include <chcore/service.h>

void platform_announce_ready(void)
{
    service_ready();
}
