/*
 * What the rest of libc tells epoll and the kept set. These are weak, so that only a program that
 * makes an epoll, or that polls, links the one or the other.
 */
#pragma once

#include <chcore/fd.h>

/* The file's last reference has gone. */
void watches_forget(struct file *file) __attribute__((weak));

/* In the child of a fork: resets every epoll, and gives their bells. */
uint64_t watches_after_fork(void) __attribute__((weak));

/* Then, for each file that the child has opened in the place of one of its parent's. */
int watches_move(struct file *from, struct file *to) __attribute__((weak));

/* Gives the set's bell, which it does without until another is free; or a negative number. */
int kept_set_give_up_bell(void) __attribute__((weak));

void kept_set_after_fork(void) __attribute__((weak));
