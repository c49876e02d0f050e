/* The stack's own configuration, with lwIP's assertions switched on. */
#pragma once

#include "servers/tcpip/port/lwipopts.h"

#undef LWIP_NOASSERT
