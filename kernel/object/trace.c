#include <arch/clock.h>
#include <object/thread.h>
#include <object/trace.h>

#define CAPACITY ((TRACE_BYTES - sizeof(struct trace_buffer)) / sizeof(struct trace_event))

static struct trace_buffer *buffer;

void trace_begin(void *memory)
{
    buffer = memory;
    *buffer = (struct trace_buffer){.magic = TRACE_MAGIC};
}

void trace(enum trace_kind kind, const struct cap_group *group, int detail, uint64_t a, uint64_t b)
{
    const struct thread *thread = this_cpu->thread;

    if (!buffer)
        return;
    if (buffer->count == CAPACITY) {
        buffer->dropped++;
        return;
    }
    struct trace_event *event = &buffer->events[buffer->count];
    *event = (struct trace_event){
        .ns = clock_now(),
        .pid = group->pid,
        .home_pid = thread ? thread->home->pid : group->pid,
        .thread = thread ? (uint16_t)thread->index : 0,
        .cpu = (uint8_t)this_cpu->number,
        .kind = (uint8_t)kind,
        .detail = detail,
        .words = {a, b},
    };
    if (kind == TRACE_START)
        memcpy(event->text, group->name, sizeof(event->text));
    buffer->count++;
}
