/* Stopping the machine without losing files. */
#pragma once

/* Has `fs` sync its volumes first, and waits a bounded time for that. Call without table_lock. */
long power_off(int status);
