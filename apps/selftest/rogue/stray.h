/* The first argument of /lib/selftest/stray. With a second, it takes the rights that it needs. */
#pragma once

enum stray_deed {
    STRAY_READ_NEIGHBOUR, /* another key of the same group */
    STRAY_READ_SAME_KEY,  /* the held key, in another group */
    STRAY_WRITE_READ_ONLY,
    STRAY_READ_AFTER_END,
    STRAY_READ_FROM_THREAD,
    STRAY_READ_WHILE_MIXED, /* holding domains of two groups, where no key is shut */
};
