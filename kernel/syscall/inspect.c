/* What debugging tools ask of the kernel. */
#include <ipc/carrier.h>
#include <object/chain.h>
#include <object/trace.h>
#include <syscall/syscall.h>

long sys_trace_call(uint64_t word)
{
    const struct endpoint *client = chain_caller(caller(), this_cpu->thread->index);

    if (!client)
        return -ENOTCONN;
    trace(TRACE_CALL, caller(), client->connection->carrier, word, client->group->pid);
    return 0;
}

long sys_trace_return(long result)
{
    trace(TRACE_RETURN, caller(), 0, (uint64_t)result, 0);
    return 0;
}

long sys_cap_group_gate(cap_t group, uint32_t endpoint, struct gate_pages *pages)
{
    static struct gate_pages specimen; /* too large for the stack, and safe under the lock */
    struct cap_group *target;

    TRY(lookup(group, &cap_group_type, RIGHT_MANAGE, &target));
    const struct endpoint *end = endpoint_of(target, endpoint);
    if (!end || end->connection->carrier == BY_KERNEL)
        return -ENOENT;
    carrier_write_specimen(end->connection, &specimen);
    return copy_out(caller(), pages, &specimen, sizeof(specimen));
}
