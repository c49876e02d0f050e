/* TCP's timers. They tick only while some connection has something to time. */
#pragma once

/* Call under the stack's lock after running lwIP, which may have started a timer. */
void timer_arm(void);

/* The timer thread. */
_Noreturn void timer_run(void);
