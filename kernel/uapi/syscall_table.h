/*
 * Every system call, once. The numbers, the kernel's sys_* prototypes, its dispatch table and
 * libc's usys_* wrappers are all expanded from this list: SYSCALL(name, type, argument, ...).
 *
 * Each returns a value of 0 or more, or a negated error, and a failed call changes nothing. Every
 * wait takes a deadline and then fails with ETIMEDOUT; it fails with ECANCELED when the thread is
 * serving a client that has gone. New calls go at the end: the order is the ABI.
 *
 * A YIELDING_SYSCALL may leave the CPU to another thread. Only the kernel tells the two apart.
 */
#ifndef YIELDING_SYSCALL
#define YIELDING_SYSCALL SYSCALL
#endif

/* Does nothing; for measuring. */
SYSCALL(nop)

/* Drops a capability. Dropping a connection's closes it. */
SYSCALL(cap_close, cap_t, cap)
/* Copies `cap` into `group` (MANAGE), with at most `rights`; gives its number there. */
SYSCALL(cap_copy, cap_t, group, cap_t, cap, uint32_t, rights)

/*
 * Makes an empty process (needs SYSTEM). `on_death`, a notification or -1, hears of its end. It is
 * charged to the job of the client that the thread is serving, or else to the caller's.
 */
SYSCALL(cap_group_create, const char *, name, size_t, name_length, cap_t, on_death)
/* Gives a capability for the group's vmspace. */
SYSCALL(cap_group_vmspace, cap_t, group)
/* Starts entry(argument) as the first thread. Placement fails as in cap_group_migrate. */
SYSCALL(cap_group_start, cap_t, group, uintptr_t, entry, uintptr_t, argument, uint32_t, placement)
YIELDING_SYSCALL(cap_group_kill, cap_t, group, int, status)
SYSCALL(cap_group_info, cap_t, group, struct process_info *, info)
/*
 * Moves a live process. ENOSPC: no key is free. ENOEXEC: its code holds a forbidden sequence (see
 * process_info). ENOTSUP: see system_info. `cost` may be NULL, and is all zero if nothing moved.
 */
YIELDING_SYSCALL(cap_group_migrate, cap_t, group, uint32_t, placement, struct migration_cost *,
                 cost)
/* Describes the group's first client endpoint from `from` on and gives its number, or ENOENT. */
SYSCALL(cap_group_connection, cap_t, group, uint32_t, from, struct connection_info *, info)

/* Gives the address. Large regions get 2 MiB pages. The kernel's choices have guard pages. */
SYSCALL(vmspace_map, cap_t, vmspace, const struct map_request *, request)
/* Any page-aligned range of mapped data; code stays. */
YIELDING_SYSCALL(vmspace_unmap, cap_t, vmspace, uintptr_t, address, size_t, size)
/* The only source of code, which must lie in the image and come before cap_group_start. */
SYSCALL(vmspace_load, cap_t, vmspace, const struct load_request *, request)

/* Zeroed memory that several processes can map. */
SYSCALL(pmo_create, size_t, size)
SYSCALL(pmo_size, cap_t, pmo)

/* Starts entry(argument), which must not return, on a stack of its own; gives a capability. */
SYSCALL(thread_create, uintptr_t, entry, uintptr_t, argument)
/* Only in the thread's own process. A process with no thread left ends, unless it is a server. */
YIELDING_SYSCALL(thread_exit)
YIELDING_SYSCALL(thread_join, cap_t, thread, deadline_t, deadline)
/* A bit for each CPU that this thread, and those it then creates, may run on. Only at home. */
SYSCALL(thread_set_affinity, uint32_t, cpus_allowed)
/* Gives the number of the CPU that the thread is on. */
SYSCALL(thread_cpu)
SYSCALL(yield)
/* Gives 0 at the deadline. */
YIELDING_SYSCALL(sleep, deadline_t, deadline)

/* EAGAIN unless *word == expected. Works across processes on a pmo. */
YIELDING_SYSCALL(futex_wait, const uint32_t *, word, uint32_t, expected, deadline_t, deadline,
                 uint32_t, flags)
/* Gives how many it woke. */
SYSCALL(futex_wake, const uint32_t *, word, uint32_t, most)

/* A counting semaphore: each notify lets one wait through. */
SYSCALL(notification_create)
SYSCALL(notify, cap_t, notification)
YIELDING_SYSCALL(notification_wait, cap_t, notification, deadline_t, deadline)

/* Once a process. `handler` is an ipc_handler in its own code. */
SYSCALL(ipc_register_server, uintptr_t, handler, uint32_t, flags)
/* Gives the connection's capability and this side's endpoint. ECONNREFUSED: not a server yet. */
SYSCALL(ipc_connect, cap_t, group, uint32_t, flags, uint32_t *, endpoint)
/*
 * Gives a badge that is gone, after its last call has left the server. Its endpoint is reused only
 * after the next ipc_wait_closed, so one thread can clean up without a race.
 */
YIELDING_SYSCALL(ipc_wait_closed, badge_t *, badge, deadline_t, deadline)
/* Leaves a capability for the other end to accept on this thread, replacing any at `position`. */
SYSCALL(ipc_offer_cap, uint32_t, endpoint, uint32_t, position, cap_t, cap, uint32_t, rights)
/* Gives the offered capability, or ENOENT. */
SYSCALL(ipc_accept_cap, uint32_t, endpoint, uint32_t, position)

/* Each gives the bytes moved, which may be fewer than asked. Input is raw, without echo. */
YIELDING_SYSCALL(console_write, const void *, bytes, size_t, size)
/* Needs CONSOLE. EINTR: Ctrl-C, which also drops pending input. Size 0 only waits for input. */
YIELDING_SYSCALL(console_read, void *, bytes, size_t, size, deadline_t, deadline)
/* Waits until the count of Ctrl-Cs since boot is not `seen`, and gives it. */
YIELDING_SYSCALL(console_wait_break, uint64_t, seen, deadline_t, deadline)
/* One line in the kernel's log, under the process's name. One that logs a lot is made to wait. */
YIELDING_SYSCALL(log, const char *, text, size_t, size)

SYSCALL(system_info, struct system_info *, info)
/* Checks the live page tables (needs AUDIT); logs and gives the count of breaches. */
SYSCALL(system_audit)
/* Needs SYSTEM. */
SYSCALL(power_off, int, status)

/* Claims an interrupt-controller line, edge-triggered (needs SYSTEM). */
SYSCALL(irq_create, uint32_t, line)
/* Waits until the interrupt has come since the last wait. */
YIELDING_SYSCALL(irq_wait, cap_t, irq, deadline_t, deadline)

/* These four need SYSTEM. ENODEV: the firmware describes no PCI Express configuration space. */
SYSCALL(pci_space, struct pci_space *, space)
/*
 * Whole pages of a device's registers, which map uncached and never pass as a buffer. EACCES: RAM,
 * the interrupt controllers, or anything else in the firmware's memory map but the pci_space.
 */
SYSCALL(pmo_create_device, uint64_t, physical, size_t, size)
/* Zeroed, contiguous memory. Keep the capability for as long as a device may use the address. */
SYSCALL(pmo_create_dma, size_t, size, uint64_t *, physical)
/* An irq that a device raises by sending `message`. ENOSPC: no vector is free. */
SYSCALL(irq_create_msi, struct msi_message *, message)

/* The back end, the boot check's result, and VM exits by reason. */
SYSCALL(monitor_info, struct monitor_info *, info)

/*
 * Ends the server, with STATUS_SPUN, when one call has run in it for `ns` of CPU time without
 * blocking; 0 is no limit (needs PLACE).
 */
SYSCALL(cap_group_limit_spin, cap_t, group, uint64_t, ns)

/* A handler begins with this first word, or ends. For libc, under the boot option trace=on. */
SYSCALL(trace_call, uint64_t, word)
SYSCALL(trace_return, long, result)
/* The gate of one of the group's endpoints, written afresh with 0 for its tokens; or ENOENT. */
SYSCALL(cap_group_gate, cap_t, group, uint32_t, endpoint, struct gate_pages *, pages)

/* Sets which of CALL, AUDIT and CONSOLE the group's CAP_SELF has (needs PLACE). */
SYSCALL(cap_group_permit, cap_t, group, uint32_t, rights)
/* Gives a page of code a second version, in ascending order, after the last load (needs PLACE). */
SYSCALL(cap_group_twin, cap_t, group, const struct code_twin *, twin)

/* As cap_group_create, but the process begins an account of its own, of this rank. */
SYSCALL(cap_group_create_job, const char *, name, size_t, name_length, cap_t, on_death, uint32_t,
        rank)
/*
 * EAGAIN unless the client may have `amount` more entries of one of this server's tables. `held`
 * has a count for each of the MAX_ENDPOINTS. See <chcore/share.h>.
 */
SYSCALL(ipc_check_share, uint32_t, endpoint, const uint32_t *, held, uint32_t, capacity, uint32_t,
        amount)
/*
 * Charges the client for memory that this server may spend on it; negative `bytes` give it back.
 * Gives the client's rank.
 */
SYSCALL(ipc_charge_memory, uint32_t, endpoint, long, bytes)
/*
 * For tests: refuses the nth request for memory from now, of this process and its descendants; 0
 * refuses none. Gives what was left of the previous count.
 */
SYSCALL(memory_refuse, uint32_t, request)

/*
 * Says what the process's code uses (uapi/uses.h), for its gates to be tailored to. EBUSY: it has
 * had a connection already. ENOTSUP: this CPU lacks some of that.
 */
SYSCALL(declare_uses, uint32_t, uses)

/*
 * Lets a process that is placed `user` have memory domains (uapi/epk.h), and keeps it there. Gives
 * 1 if it may change its group with VMFUNC, and 0 if it must make any system call for that.
 */
YIELDING_SYSCALL(epk_start)
/* Prepares a domain's group. EBUSY: some thread still holds that domain. */
SYSCALL(epk_claim, uint32_t, domain)
/* As vmspace_map of anonymous memory, and vmspace_unmap, within one domain's addresses. */
SYSCALL(epk_map, uint32_t, domain, uintptr_t, address, size_t, size, uint32_t, flags)
YIELDING_SYSCALL(epk_unmap, uintptr_t, address, size_t, size)
/* Gives this thread an empty root table for EPK_MIXED. */
SYSCALL(epk_mix)
/* Puts up to 2 MiB of an ordinary writable VM_SMALL_PAGES mapping under a key, as libmpk would. */
SYSCALL(epk_set_key, uintptr_t, address, size_t, size, uint32_t, key)

/*
 * Makes an empty process a copy of the client that the thread is serving (needs PLACE), with the
 * same slot, and without capabilities, connections or mappings of devices. Once started, its thread
 * returns from the client's call with 0. After a failure the process is good only for killing.
 * ENOTSUP: the client has memory domains.
 */
YIELDING_SYSCALL(cap_group_fork, cap_t, group)
/* Gives a process that has not started that client's pid and CPU time (needs PLACE). */
SYSCALL(cap_group_succeed, cap_t, group)
/*
 * Sets VM_READ and VM_WRITE for whole pages of the caller's own mappings; `done` is 0. EACCES:
 * code, or a pmo that may not be written. ENOMEM: a part is not mapped, or cannot be promised.
 */
YIELDING_SYSCALL(vmspace_protect, uintptr_t, address, size_t, size, uint32_t, flags, size_t, done)

/* From now on this thread's upcalls go to entry(frame). Only at home. Gives the thread's index. */
SYSCALL(upcall_accept, uintptr_t, entry)
/* Makes an upcall due for a thread that was born in this process, and ends its wait with EINTR. */
SYSCALL(upcall_raise, uint32_t, index)
/* Goes on as the frame says. */
YIELDING_SYSCALL(upcall_return, const struct upcall_frame *, frame)
/* Whether the group's own threads stand still whenever they are at home (needs PLACE). */
SYSCALL(cap_group_stop, cap_t, group, uint32_t, is_stopped)
/* Gives the nanoseconds that the thread with this area has run in this process, or ESRCH. */
SYSCALL(thread_time, uintptr_t, area)
/*
 * For a process that has ended (needs SYSTEM): gives 1 while a server that is not a job has yet to
 * clean up after it, or any memory is still being freed.
 */
SYSCALL(process_lingers, uint32_t, pid)

#undef YIELDING_SYSCALL
