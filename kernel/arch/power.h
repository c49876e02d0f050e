/* The end of a run. The log's last line tells a host how it ended. */
#pragma once

_Noreturn void power_off(int status);
