/* Where a process runs. place/move.h changes it, and ipc/carrier.h says what follows for calls. */
#pragma once

#include <mm/space.h>
#include <scan.h>

/* What the code of a process must not hold if gates in ring 3 are to carry its calls. */
#define BREAKS_RING_3_GATES \
    (1u << FORBIDDEN_WRPKRU | 1u << FORBIDDEN_VMFUNC | 1u << FORBIDDEN_WRGSBASE)

/* What all the places of one placement have in common. It does not change after boot. */
struct place_kind {
    const char *name;
    unsigned ring;
    bool is_keyed;    /* a key keeps it apart from the others in its space */
    uint32_t forbids; /* a bit for each enum forbidden that its code must not hold */
    struct space *(*find_space)(const struct cap_group *group, uint32_t number);
    void (*leave)(struct space *space); /* may be NULL */
    const char *refused;                /* why this machine cannot have it, or NULL */
};

extern struct place_kind place_kinds[PLACEMENT_COUNT];

/* How the kernel starts a handler or ends a call there. */
enum way_out {
    WAY_RING3,
    WAY_RING0,
    WAY_CAREFUL,  /* one of those, but with a tagged TLB, a key or a view to see to */
    WAY_OWN_KEYS, /* to ring 3, where the program sets PKRU itself */
};

struct place {
    const struct place_kind *kind;
    struct space *space;
    unsigned key;  /* 0 unless the kind is keyed */
    uint32_t pkru; /* likewise */
    bool has_view; /* VMFUNC can carry its calls */
    enum way_out way_out;
    uint64_t exit_to; /* in ring 3 the root table, and in ring 0 the gate out of the kernel */
};

static inline enum placement placement_of(const struct place *place)
{
    return (enum placement)(place->kind - place_kinds);
}
