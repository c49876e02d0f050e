/* What the network tests share. A helper that fails also fails the running case. */
#pragma once

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <cases.h>
#include <chcore/clock.h>
#include <chcore/lock.h>

#define CLOSED_PORT 9
#define PATIENCE_MS 20000 /* for what must happen; reached only by a failing case */

struct sockaddr_in loopback_address(uint16_t port);
uint16_t port_of(int fd);
int bind_to(int fd, uint16_t port);
int connect_to(int fd, uint16_t port);
void set_number(int fd, int level, int name, int value);
int get_number(int fd, int level, int name);
void set_timeout(int fd, int name, long ms);

/* These two bind to a free port. */
int open_listener(int backlog);
int open_datagram(void);

struct pair {
    int client;
    int server;
};

struct pair open_pair(void);
void close_pair(struct pair pair);
/* Closes with SO_LINGER at zero, which resets the connection. */
void close_abruptly(int fd);
/* Sends the pattern until `fd` takes no more, and gives how much it took. */
size_t fill_up(int fd);

/*
 * Holds `count` connections whose clients have closed, and gives how many of them still hold a
 * port. It pauses after every 256, for the last time when 64 are left to make.
 */
int kept_among_half_closed(int count, unsigned pause_ms);

/* What poll says of POLLIN | POLLOUT now; and of `events`, once there is something to say. */
short events_now(int fd);
short await_events(int fd, short events);

/* A stream of bytes in which any shift, loss or repeat shows. */
void pattern_fill(unsigned char *bytes, size_t size, size_t offset);
bool pattern_matches(const unsigned char *bytes, size_t size, size_t offset);

/* One call on a thread of its own. */
struct job {
    pthread_t thread;
    long (*run)(struct job *job);
    int fd;
    size_t size;
    long result;
    int error;
    volatile bool done;
};

/* The second returns once the job has had time to block, and checks that it has not ended. */
void job_start(struct job *job, long (*run)(struct job *job), int fd, size_t size);
void job_start_blocked(struct job *job, long (*run)(struct job *job), int fd, size_t size);
/* Gives the call's result, and sets errno as the call did. */
long job_finish(struct job *job);

long job_accept(struct job *job);
long job_receive_byte(struct job *job); /* gives the byte, or else recv's result */
long job_poll_input(struct job *job);   /* gives revents */
long job_poll_with_console(struct job *job);
long job_send_pattern(struct job *job);    /* `size` bytes in uneven pieces, then shutdown */
long job_receive_pattern(struct job *job); /* gives the bytes that matched before the end */
