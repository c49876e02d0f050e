#include <dlfcn.h>
#include <stddef.h>

static char *reason;

static void *refuse(char *why)
{
    __atomic_store_n(&reason, why, __ATOMIC_RELAXED);
    return NULL;
}

void *dlopen(const char *path, int flags)
{
    (void)path;
    (void)flags;
    return refuse("ChCore's programs are static, and cannot load a shared library");
}

void *dlsym(void *restrict handle, const char *restrict name)
{
    (void)handle;
    (void)name;
    return refuse("ChCore's programs are static, and cannot look up a symbol");
}

int dlclose(void *handle)
{
    (void)handle;
    refuse("no shared library is open");
    return -1;
}

char *dlerror(void)
{
    return __atomic_exchange_n(&reason, NULL, __ATOMIC_RELAXED);
}

int dladdr(const void *address, Dl_info *info)
{
    (void)address;
    (void)info;
    return 0;
}
