#include "memory.h"

#include <string.h>

#include "arch/cc.h"
#include "threads.h"

size_t blocks_in_use;
unsigned allocation_failure_odds;
size_t failing_size;

void *port_allocate(size_t size)
{
    if (size == failing_size || (allocation_failure_odds && !random_below(allocation_failure_odds)))
        return NULL;
    blocks_in_use++;
    return malloc(size);
}

void *port_allocate_zeroed(size_t count, size_t size)
{
    void *memory = port_allocate(count * size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void port_free(void *memory)
{
    blocks_in_use--;
    free(memory);
}

/* Half of all connections start so near the end of the sequence numbers that they wrap around. */
uint32_t port_random(void)
{
    return (uint32_t)(random_below(2) ? random_below(UINT32_MAX) : -random_below(200000));
}
