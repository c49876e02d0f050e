#include <mm/heap.h>
#include <object/thread.h>

struct thread *threads[MAX_THREADS];
uint32_t thread_index_limit;

const struct object_type thread_type = {.destroy = heap_free};
