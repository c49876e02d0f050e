/* This program is also the other processes that its cases need: `net --child ROLE NUMBER`. */
#pragma once

/* Gives the pid. */
long child_start(const char *role, long number);
/* Gives the exit status. */
int child_wait(long pid);
void child_kill(long pid);

/* The roles. Each gives its exit status. */
int child_block_everywhere(long port);
int child_send_and_exit(long port);
int child_try_handle(long handle);
int child_hoard(long port);
