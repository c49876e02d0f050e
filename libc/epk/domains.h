/* What libc keeps about a process's memory domains, beyond <chcore/epk_switch.h>. */
#pragma once

#include <chcore/epk.h>

extern struct domain_heap *domain_heaps[EPK_DOMAINS]; /* the allocator's, or NULL */
extern bool domains_have_views;
