/* Stopping the machine without losing files. */
#pragma once

/* Has `fs` sync its volumes first, and waits a bounded time for that. Call without table_lock. */
long power_off(int status);

/* Starts a thread that powers off when the machine's host asks for it. Gives an error if negative.
 */
long power_watch(void);
