/* newlib's, and the calls that Linux declares here. */
#pragma once

#include_next <grp.h>

#if __MISC_VISIBLE
int getgrouplist(const char *user, gid_t group, gid_t *groups, int *count);
int setgroups(int count, const gid_t *groups);
#endif
