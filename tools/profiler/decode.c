#include "decode.h"

#include <stdbool.h>
#include <string.h>

#include "libc/include/chcore/profile.h"

#define MODRM_REG(byte) ((byte) >> 3 & 7)
#define PREFIX_LOCK 0xf0

static bool is_prefix(uint8_t byte)
{
    static const uint8_t legacy[] = {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf2, 0xf3};
    return (byte & 0xf0) == 0x40 || memchr(legacy, byte, sizeof(legacy));
}

enum kind decode(const uint8_t *bytes, size_t size, uint32_t *mark)
{
    bool is_locked = size > 1 && bytes[0] == PREFIX_LOCK;

    for (; size > 1 && (is_prefix(*bytes) || *bytes == PREFIX_LOCK); size--)
        bytes++;
    if (bytes[0] == 0xe8 || (size > 1 && bytes[0] == 0xff && MODRM_REG(bytes[1]) == 2))
        return KIND_CALL;
    if (bytes[0] == 0xc3 || bytes[0] == 0xc2)
        return KIND_RETURN;
    if (size > 1 && bytes[0] == 0xff && MODRM_REG(bytes[1]) == 0)
        return KIND_INCREMENT;
    if (size < 3 || bytes[0] != 0x0f)
        return KIND_OTHER;
    if (bytes[1] == 0x01 && bytes[2] == 0xef)
        return KIND_WRPKRU;
    if (bytes[1] == 0xc1 && is_locked)
        return KIND_LOCKED_XADD;
    if (bytes[1] == 0x22 && MODRM_REG(bytes[2]) == 3)
        return KIND_CR3_WRITE;
    if (size != 7 || bytes[1] != 0x1f || bytes[2] != 0x80)
        return KIND_OTHER;
    memcpy(mark, bytes + 3, sizeof(*mark));
    return *mark >= PROFILE_MARK_BOOTED && *mark <= PROFILE_MARK_OPERATION ? KIND_MARK : KIND_OTHER;
}
