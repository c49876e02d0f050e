/* Recognizes the few instructions that matter to a profile. QEMU has already found their ends. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum kind {
    KIND_OTHER,
    KIND_CALL,
    KIND_RETURN,
    KIND_WRPKRU,
    KIND_CR3_WRITE,
    KIND_LOCKED_XADD, /* the kernel takes its lock with this, */
    KIND_INCREMENT,   /* and drops it with this */
    KIND_MARK,        /* of <chcore/profile.h>; its number goes to *mark */
};

enum kind decode(const uint8_t *bytes, size_t size, uint32_t *mark);
