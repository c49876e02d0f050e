/* What console_wait_break gives, apart from the count of Ctrl-Cs. */
#pragma once

/* This bit is set for good once the machine's host has asked for power-off. */
#define BREAK_POWER_OFF (1ul << 62)
