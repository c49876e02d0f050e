/* The constants and structures that cross between the kernel and a process. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <uapi/device.h>
#include <uapi/layout.h>
#include <uapi/monitor.h>
#include <uapi/upcall.h>
#include <uapi/uses.h>

/* Nanoseconds since boot. */
typedef uint64_t deadline_t;
#define DEADLINE_NOW ((deadline_t)0)
#define DEADLINE_NEVER (~(deadline_t)0)

/* Capabilities. A copy never has more rights than its source. */
typedef int cap_t;

enum {
    CAP_SELF,         /* the process's own cap_group */
    CAP_SELF_VMSPACE, /* and its vmspace */
    CAP_FIRST_GIVEN,  /* the first that its creator copied in; procmgr: a pmo per boot archive */
};

enum {
    RIGHT_READ = 1 << 0,    /* map a pmo; wait on a notification, irq or thread */
    RIGHT_WRITE = 1 << 1,   /* map a pmo writable; notify; change a vmspace */
    RIGHT_CONNECT = 1 << 2, /* connect to a cap_group's server */
    RIGHT_MANAGE = 1 << 3,  /* fill, start, inspect and kill a cap_group */
    RIGHT_PLACE = 1 << 4,   /* choose a cap_group's placement */
    RIGHT_SYSTEM = 1 << 5,  /* on CAP_SELF: create processes, reach devices, power off */
    RIGHT_AUDIT = 1 << 6,   /* on CAP_SELF: pause every CPU for system_audit */
    RIGHT_CONSOLE = 1 << 7, /* on CAP_SELF: take the console's input */
    RIGHT_CALL = 1 << 8,    /* on CAP_SELF: make any system call but cap_group_kill */
    RIGHTS_ALL = (1 << 9) - 1,
};

/* Memory. */
enum {
    VM_READ = 1 << 0,
    VM_WRITE = 1 << 1,
    VM_EXECUTE = 1 << 2,     /* vmspace_load only, and never with VM_WRITE */
    VM_SMALL_PAGES = 1 << 3, /* no 2 MiB pages, however large the region */
    VM_MAY_WRITE = 1 << 4,   /* vmspace_protect may make this mapping of a pmo writable later */
    VM_UNCHANGED = 1 << 5,   /* alone, for vmspace_protect: only check that the range is mapped */
};

#define PMO_ANONYMOUS (-1)
#define VMSPACE_LOAD_MAX 0x40000

struct map_request {
    uintptr_t address; /* 0: anywhere in SLOT_MAPPINGS. Otherwise free, in the image or mappings */
    size_t size;
    size_t offset; /* into the pmo */
    cap_t pmo;     /* or PMO_ANONYMOUS: private zero pages, reserved now and filled on touch */
    uint32_t flags;
};

/* Fresh pages at a free, page-aligned `address`: `size` bytes from `source`, then zeros. */
struct load_request {
    uintptr_t address;
    const void *source;
    size_t size; /* 1 to VMSPACE_LOAD_MAX */
    uint32_t flags;
};

#define TWIN_RESUMES 511

/* What a page of code holds while its process is placed `user`. Offsets are from the slot's base.
 */
struct code_twin {
    uint8_t bytes[PAGE_BYTES];
    struct twin_notes {
        uint32_t page;
        uint32_t resume_count;
        /* A thread that stands at `from` as the process enters `placement` goes on at `to`. */
        struct twin_resume {
            uint16_t placement;
            uint16_t from; /* within the page */
            uint32_t to;
        } resumes[TWIN_RESUMES];
    } notes;
};

/* Processes. */
enum placement {
    PLACEMENT_USER,
    PLACEMENT_KERNEL,
    PLACEMENT_SHARED,
    PLACEMENT_COUNT,
};

/* To the kernel, placement `shared` can name its space. Otherwise it is any that has room. */
#define FIRST_SHARED_SPACE 257
#define MAX_SPACES 512
#define PLACEMENT_IN_SPACE(number) (PLACEMENT_SHARED | (number) << 8)

/* Who goes without first when memory or a table runs short. A process has its job's rank. */
enum rank {
    RANK_JOB,     /* a command of the console, with its descendants */
    RANK_SERVER,  /* a line of system.conf, with its descendants */
    RANK_CONSOLE, /* the console's shell, and its ps, kill and poweroff */
    RANK_MANAGER, /* procmgr */
    RANK_COUNT,
};

enum process_state {
    PROCESS_NEW,
    PROCESS_RUNNING,
    PROCESS_DEAD,
};

/* The status of a server that passed its spin deadline: 128 plus SIGXCPU. */
#define STATUS_SPUN (128 + 24)

#define PROCESS_NAME_BYTES 32
#define CRASH_REASON_BYTES 160
#define CRASH_FRAMES 16

struct crash_report {
    char reason[CRASH_REASON_BYTES]; /* empty unless the process crashed */
    uintptr_t frames[CRASH_FRAMES];  /* where it was, then return addresses; 0 ends the list */
};

struct process_info {
    char name[PROCESS_NAME_BYTES];
    uint32_t pid; /* never reused */
    uint32_t state;
    uint32_t placement;
    uint32_t key;  /* 0 when placed `user` */
    uint32_t uses; /* see uapi/uses.h */
    uint32_t threads;
    int32_t exit_status; /* after a crash, 128 plus the usual signal's number */
    uintptr_t slot;
    uint64_t resident_bytes;
    uint64_t promised_bytes; /* to its mappings and pmos, with their page tables */
    uint64_t calls_served;
    uint64_t cpu_ns;
    uint32_t space; /* the same for processes that share a root table */
    struct {
        uintptr_t at; /* the first sequence in its code that the placement forbids, or 0 */
        char name[16];
    } forbidden[PLACEMENT_COUNT];
    struct crash_report crash;
};

struct migration_cost {
    uint64_t ticks; /* of the time-stamp counter */
    uint32_t key;
    uint32_t connections_changed;
    uint64_t entries_rekeyed;
};

/* Calls. */
enum {
    IPC_KEEP_REGISTERS = 1 << 0, /* do not clear this side's registers when control leaves it */
    IPC_REPORT_CLOSED = 1 << 1,  /* servers: keep each closed badge for ipc_wait_closed */
};

#define IPC_CAP_POSITIONS 4

/* A badge names one connection to its server: client's pid << 32 | serial << 12 | endpoint. */
typedef uint64_t badge_t;

static inline uint32_t badge_pid(badge_t badge)
{
    return (uint32_t)(badge >> 32);
}

/* Below MAX_ENDPOINTS, and not reused while the badge is in use or awaits its clean-up. */
static inline uint32_t badge_endpoint(badge_t badge)
{
    return badge & 0xfff;
}

enum carrier {
    BY_KERNEL,
    BY_GATE,   /* within one space, with WRPKRU */
    BY_VMFUNC, /* between two spaces in ring 3 */
};

struct connection_info {
    uint32_t client_pid;
    uint32_t server_pid;
    uint32_t is_gate; /* carried by a gate of either kind now, and not by the kernel */
    uint32_t carrier;
    uint32_t client_flags;
    uint32_t server_flags;
    uint32_t client_uses; /* what each half is tailored to */
    uint32_t server_uses;
    uint64_t gate_calls;
    uint64_t kernel_calls;
    uintptr_t client_entry;
    uintptr_t server_entry;
    uintptr_t bridge; /* of BY_VMFUNC: the first of its three pages */
};

struct gate_pages {
    uint8_t client[PAGE_BYTES];
    uint8_t server[PAGE_BYTES];
    uint8_t client_bridge[PAGE_BYTES]; /* these two are for BY_VMFUNC only */
    uint8_t server_bridge[PAGE_BYTES];
};

enum {
    FUTEX_CANCELLABLE = 1 << 0,   /* for waits on events; a wait for a lock must not set it */
    FUTEX_INTERRUPTIBLE = 1 << 1, /* in a server: an upcall that is due in the client ends it */
};

/* The machine. */
enum clock_unit {
    CLOCK_CYCLES,
    CLOCK_INSTRUCTIONS,
    CLOCK_EMULATED_TICKS,
};

#define BOOT_OPTIONS_BYTES 1024
#define MAX_BOOT_ARCHIVES 4

/* At SLOT_INFO. */
struct process_page {
    uint32_t pid;
    uint32_t clock_unit; /* what one tick of the time-stamp counter is */
    uint64_t boot_ticks;
    uint64_t ns_per_tick_q32; /* nanoseconds since boot = (ticks - boot_ticks) * this >> 32 */
    uint64_t boot_unix_seconds;
    uint32_t is_tracing;
    uint32_t archive_count;
    uint64_t archive_bytes[MAX_BOOT_ARCHIVES];
    char boot_options[BOOT_OPTIONS_BYTES]; /* KEY=VALUE, separated by spaces */
    volatile uint64_t cpu_ns; /* as in process_info, so that reading it takes no system call */
};

/* Counted since boot, where they happen. A gate call is two more WRPKRUs: see connection_info. */
struct event_counts {
    uint64_t ring3_entries;  /* each is a ring crossing and a CR3 write */
    uint64_t ring3_exits;    /* likewise */
    uint64_t domain_entries; /* from a domain into the kernel: one WRPKRU */
    uint64_t domain_exits;   /* likewise */
    uint64_t tlb_flushes;    /* one CR3 write */
    uint64_t key_writes;     /* WRPKRUs on the way in from ring 3, and out to it */
    uint64_t view_changes;   /* VMFUNCs on the way out */
    uint64_t gate_calls;     /* two WRPKRUs or VMFUNCs, or two of each */
};

#define REASON_BYTES 128

struct system_info {
    uint64_t total_bytes;
    uint64_t free_bytes;      /* frames that hold nothing */
    uint64_t available_bytes; /* what a new mapping of the caller's could still reserve */
    uint64_t job_bytes;       /* charged to all the accounts of RANK_JOB */
    uint32_t free_keys;
    uint32_t cpus;
    uint32_t processes;
    uint32_t threads;
    struct event_counts events;
    uintptr_t canary_address; /* a word of the kernel's, for selftest to aim at */
    bool canary_is_intact;
    bool scanner_is_off;
    char domains_refused[REASON_BYTES]; /* why nothing can be placed `kernel`; empty if it can */
    char shared_refused[REASON_BYTES];  /* likewise for `shared` */
    char vmfunc_refused[REASON_BYTES];  /* and why VMFUNC carries no calls */
};
