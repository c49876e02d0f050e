#include "appetites.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include <chcore/clock.h>
#include <chcore/process.h>
#include <chcore/service.h>

static bool take_mapping(void)
{
    for (size_t size = 16 << 20; size >= PAGE_BYTES; size /= 4)
        if (mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
            MAP_FAILED)
            return true;
    return false;
}

static void sleep_for_ever(uintptr_t unused __unused)
{
    usys_sleep(DEADLINE_NEVER);
}

static bool take_thread(void)
{
    return usys_thread_create((uintptr_t)sleep_for_ever, 0) >= 0;
}

static cap_t done;
static bool was_granted;

/* Runs `work` on a new thread, which keeps what it has taken. */
static bool on_new_thread(void (*work)(uintptr_t))
{
    if (!done)
        done = (cap_t)usys_notification_create();
    return usys_thread_create((uintptr_t)work, 0) >= 0 &&
           usys_notification_wait(done, DEADLINE_NEVER) == 0 && was_granted;
}

static void finish(bool is_granted)
{
    was_granted = is_granted;
    usys_notify(done);
    usys_sleep(DEADLINE_NEVER);
}

/* A system call fails on a page that cannot be had, where a store would be fatal. */
static void grow_stack(uintptr_t unused __unused)
{
    uintptr_t top = thread_area() + AREA_RECORD;
    uintptr_t page = top - AREA_STACK_BYTES;

    while (page < top && usys_futex_wake((uint32_t *)page, 0) == 0)
        page += PAGE_BYTES;
    finish(page == top);
}

static bool take_stack(void)
{
    return on_new_thread(grow_stack);
}

/* The thread's stacks and buffers in fs and ramdisk stay for as long as it lives. */
static void visit_servers(uintptr_t unused __unused)
{
    static char bytes[100000];
    int fd = open("/tmp/visited", O_RDWR | O_CREAT, 0666);

    finish(write(fd, bytes, sizeof(bytes)) > 0 && fsync(fd) == 0 && close(fd) == 0);
}

static bool take_visit(void)
{
    return on_new_thread(visit_servers);
}

static bool take_process(void)
{
    char *argv[] = {"sleep", "999", NULL};

    return process_spawn(&(struct spawn_options){.program = "sleep", .argv = argv}, NULL) > 0;
}

/* A child that has ended keeps its record in procmgr until it is waited for. */
static bool take_record(void)
{
    long pid = process_spawn(&(struct spawn_options){.program = "true"}, NULL);
    struct process_entry entry;

    while (pid > 0 && process_describe((uint32_t)pid, &entry) >= 0)
        usys_yield();
    return pid > 0;
}

static bool take_connection(void)
{
    ipc_struct_t connection;

    return service_connect(&connection, "fs", 0) == 0 ||
           service_connect(&connection, "procmgr", 0) == 0;
}

static bool take_handle(void)
{
    return open("/tmp", O_RDONLY | O_CLOEXEC) >= 0;
}

static bool take_lock(void)
{
    static int fd;
    static unsigned count;
    char path[40];

    if (count % 64 == 0) {
        snprintf(path, sizeof(path), "/tmp/locked-%u", count / 64);
        fd = open(path, O_RDONLY | O_CREAT, 0666);
    }
    struct flock range = {.l_type = F_RDLCK, .l_start = count % 64 * 2L, .l_len = 1};
    bool is_granted = fcntl(fd, F_SETLK, &range) == 0;
    count += is_granted;
    if (!is_granted && count % 64 == 0)
        close(fd);
    return is_granted;
}

static bool take_pipe(void)
{
    int ends[2];

    return pipe(ends) == 0;
}

static bool take_socket(void)
{
    return socket(AF_INET, SOCK_STREAM, 0) >= 0;
}

/* Fills a listener's backlog with connections whose bytes nobody reads, and whose senders are gone.
 */
static bool take_backlog(void)
{
    static char bytes[128000];
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct timeval patience = {.tv_usec = 50000};
    socklen_t size = sizeof(address);
    int listener = socket(AF_INET, SOCK_STREAM, 0);

    if (bind(listener, (struct sockaddr *)&address, size) || listen(listener, SOMAXCONN)) {
        close(listener);
        return false;
    }
    getsockname(listener, (struct sockaddr *)&address, &size);
    for (bool is_queued = true; is_queued;) {
        int fd = socket(AF_INET, SOCK_STREAM, 0);
        setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
        is_queued = connect(fd, (struct sockaddr *)&address, size) == 0;
        send(fd, bytes, sizeof(bytes), MSG_DONTWAIT | MSG_NOSIGNAL);
        close(fd);
    }
    return true;
}

appetite *appetite_named(const char *name)
{
    static const struct {
        const char *name;
        appetite *take;
    } appetites[] = {
        {"mappings", take_mapping},
        {"stacks", take_stack},
        {"visits", take_visit},
        {"threads", take_thread},
        {"processes", take_process},
        {"records", take_record},
        {"connections", take_connection},
        {"handles", take_handle},
        {"locks", take_lock},
        {"pipes", take_pipe},
        {"sockets", take_socket},
        {"backlogs", take_backlog},
    };

    for (size_t i = 0; i < sizeof(appetites) / sizeof(*appetites); i++)
        if (strcmp(appetites[i].name, name) == 0)
            return appetites[i].take;
    return NULL;
}
