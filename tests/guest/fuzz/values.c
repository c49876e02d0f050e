#include "fuzz.h"

#define REMEMBERED 16

static uint64_t remembered[REMEMBERED];
static unsigned next;

uint64_t draw(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005ull + 1442695040888963407ull;
    return *seed >> 33;
}

void remember(long result)
{
    if (result > 0)
        remembered[next++ % REMEMBERED] = (uint64_t)result;
}

uint64_t draw_number(uint64_t *seed)
{
    switch (draw(seed) % 8) {
    case 0:
        return (1ull << draw(seed) % 64) - draw(seed) % 2;
    case 1:
        return draw(seed) % 2 ? -(draw(seed) % 3) : draw(seed) << 33 ^ draw(seed);
    case 2:
    case 3:
        return remembered[draw(seed) % REMEMBERED];
    case 4:
        return 0;
    default:
        return draw(seed) % 8;
    }
}
