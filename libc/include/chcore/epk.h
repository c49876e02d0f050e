/*
 * Memory domains within one process, with the interface of the EPK paper. docs/epk.md explains
 * what they protect against.
 *
 * A domain's memory can be reached only by a thread that is between its domain_begin and its
 * domain_end, and system calls honour that too. A thread may hold any number of domains at once.
 * Each function gives 0 or an address, or else -1 or MAP_FAILED with errno set.
 */
#pragma once

#include <stddef.h>
#include <sys/mman.h>

/*
 * Fills `dom_ids` with `num` new domains, or takes none. Those of one call share a group where they
 * can, and a switch within a group is the cheapest. ENOSPC: the process would have more than 7,680.
 * ENOTSUP: it is not placed `user`, or the CPU has no protection keys. After the first call it
 * cannot leave `user`.
 */
int alloc_domains(int num, int dom_ids[]);

/* Unmaps their memory too. EINVAL, with none freed, unless all of them are allocated. */
int free_domains(int num, int dom_ids[]);

/*
 * As mmap of private anonymous memory, up to 2 GiB in a domain. `addr` matters only with MAP_FIXED,
 * and must then lie in the same domain's range.
 */
void *domain_mmap(int dom_id, void *addr, size_t len, int prot, int flags);
int domain_munmap(void *addr, size_t len);

/* `prot` is PROT_READ, with or without PROT_WRITE. A second begin changes the thread's rights. */
int domain_begin(int id, int prot);

/* EINVAL unless this thread holds the domain. */
int domain_end(int id);

/*
 * As malloc and free, within a domain that this thread holds for writing (else EACCES). Freeing the
 * domain frees all its blocks. Giving one to free or realloc ends the process.
 */
void *domain_malloc(int id, size_t size);
void domain_free(void *memory);

#include <chcore/epk_switch.h>
