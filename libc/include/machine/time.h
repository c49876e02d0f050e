/* Replaces newlib's, whose clock() would count milliseconds where XSI asks for microseconds. */
#pragma once

#define _CLOCKS_PER_SEC_ 1000000
