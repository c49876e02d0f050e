/* A mapping of a file, as views.c and file_end.c share it. All of this is under mappings_lock. */
#pragma once

#include "files/served.h"
#include "mapping/mappings.h"

struct view {
    struct view *next;
    /* NULL for a copy, which is a view only if it reaches beyond the end of its file. */
    struct link *link;
    struct fs_range range; /* with the handle */
    int64_t secret;
    dev_t device;
    ino_t inode;
    uintptr_t address;  /* of the start of the range */
    uintptr_t open_end; /* the pages from here on are beyond the end of the file, and closed */
    struct part *parts;
};

/* What is still mapped of a view, by address. */
struct part {
    struct part *next;
    uintptr_t start, end;
    uint32_t rights; /* that the program has asked for */
};

extern struct view *all_views;

/* Opens or closes pages of a view that is in `all_views`, as that size of the file demands. */
long view_follow_size(struct view *view, uint64_t size);
