/*
 * Every program is static, so no file can be loaded and no symbol found by name. Programs that
 * take plug-ins link all the same, and can tell their user why one was refused.
 */
#pragma once

#define RTLD_LAZY 1
#define RTLD_NOW 2
#define RTLD_LOCAL 0
#define RTLD_GLOBAL 0x100
#define RTLD_DEFAULT ((void *)0)

typedef struct {
    const char *dli_fname;
    void *dli_fbase;
    const char *dli_sname;
    void *dli_saddr;
} Dl_info;

/* Gives 0: no address lies in a shared library. */
int dladdr(const void *address, Dl_info *info);

/* Each fails, and leaves its reason for dlerror(). */
void *dlopen(const char *path, int flags);
void *dlsym(void *restrict handle, const char *restrict name);
int dlclose(void *handle);

/* The reason for the latest failure, once; otherwise NULL. All threads share it, as POSIX allows.
 */
char *dlerror(void);
