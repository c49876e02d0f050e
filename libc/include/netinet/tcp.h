/* Options at level IPPROTO_TCP. */
#pragma once

#define TCP_NODELAY 1
