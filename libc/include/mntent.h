/* Reading a file in the form of /etc/fstab. The system itself keeps none. */
#pragma once

#include <stdio.h>

#define MOUNTED "/etc/mtab"

struct mntent {
    char *mnt_fsname;
    char *mnt_dir;
    char *mnt_type;
    char *mnt_opts;
    int mnt_freq;
    int mnt_passno;
};

FILE *setmntent(const char *path, const char *mode);
int endmntent(FILE *table);
struct mntent *getmntent(FILE *table);
struct mntent *getmntent_r(FILE *table, struct mntent *entry, char *buffer, int size);
int addmntent(FILE *table, const struct mntent *entry);
char *hasmntopt(const struct mntent *entry, const char *option);
