/* The constant in /lib/bench-sqlite in which `bench start` plants a forbidden sequence. */
#pragma once

#define START_MARK 0x5ca1ab1e
