/* Only the types. A thread cannot change stacks, so there is no makecontext or swapcontext. */
#pragma once

#include <sys/ucontext.h>
