/* The types behind <dirent.h>. */
#pragma once

#include <sys/types.h>

#define DT_UNKNOWN 0
#define DT_FIFO 1
#define DT_CHR 2
#define DT_DIR 4
#define DT_BLK 6
#define DT_REG 8
#define DT_LNK 10
#define DT_SOCK 12
#define IFTODT(mode) (((mode) >> 12) & 15)

struct dirent {
    ino_t d_ino;
    unsigned short d_reclen; /* the bytes that hold the entry, with its name */
    unsigned char d_type;
    char d_name[256];
};

typedef struct __directory DIR;
