#include "base/uses.h"

#include <errno.h>

#include <chcore/syscall.h>

uint32_t declared_uses;

/* A program may hold code for a feature, and run it only after it has asked the CPU. */
void declare_uses(void)
{
    static const uint32_t lacking[] = {0, USES_AVX, USES_FS, USES_AVX | USES_FS};

    for (size_t i = 0; i < sizeof(lacking) / sizeof(*lacking); i++) {
        declared_uses = __chcore_uses & ~lacking[i];
        if (usys_declare_uses(declared_uses) != -ENOTSUP)
            return;
    }
}
