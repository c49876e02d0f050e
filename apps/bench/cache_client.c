/*
 * A batch asks once for each key. Every batch has new values, so a stale reply is a wrong one.
 * The requests and the replies that they must get are written out before the batch is timed.
 */
#include "cache_client.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bench.h"
#include "sampler.h"

#define KEYS 32
#define VALUE_BYTES 100

struct message {
    char bytes[VALUE_BYTES + 92];
    size_t length;
};

struct exchange {
    struct message request;
    struct message reply;
};

/* What stores a value under a key, and what fetches it again. */
typedef void protocol(const char *key, const char *value, struct exchange *set,
                      struct exchange *get);

static struct {
    int fd;
    protocol *write_out;
    unsigned batch;
    bool has_stored; /* the server should hold the values of `sets` */
    struct exchange sets[KEYS];
    struct exchange gets[KEYS];
} client;

__attribute__((format(printf, 2, 3))) static void compose(struct message *message,
                                                          const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    message->length = (size_t)vsnprintf(message->bytes, sizeof(message->bytes), format, arguments);
    va_end(arguments);
}

static void redis(const char *key, const char *value, struct exchange *set, struct exchange *get)
{
    compose(&set->request, "*3\r\n$3\r\nSET\r\n$%zu\r\n%s\r\n$%d\r\n%s\r\n", strlen(key), key,
            VALUE_BYTES, value);
    compose(&set->reply, "+OK\r\n");
    compose(&get->request, "*2\r\n$3\r\nGET\r\n$%zu\r\n%s\r\n", strlen(key), key);
    compose(&get->reply, "$%d\r\n%s\r\n", VALUE_BYTES, value);
}

static void memcached(const char *key, const char *value, struct exchange *set,
                      struct exchange *get)
{
    compose(&set->request, "set %s 0 0 %d\r\n%s\r\n", key, VALUE_BYTES, value);
    compose(&set->reply, "STORED\r\n");
    compose(&get->request, "get %s\r\n", key);
    compose(&get->reply, "VALUE %s 0 %d\r\n%s\r\nEND\r\n", key, VALUE_BYTES, value);
}

int connect_to_port(uint16_t port)
{
    const struct sockaddr_in address = {
        .sin_family = AF_INET,
        .sin_port = htons(port),
        .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
    };
    const int on = 1;

    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd >= 0 && (setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)) != 0 ||
                    connect(fd, (const struct sockaddr *)&address, sizeof(address)) != 0)) {
        int error = errno;
        close(fd);
        errno = error;
        return -1;
    }
    return fd;
}

static bool complain_of(char *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (bytes[i] < ' ')
            bytes[i] = ' ';
    return complain("a wrong reply: %.*s", (int)count, bytes);
}

static bool ask(const struct exchange *exchange)
{
    const struct message *request = &exchange->request;
    const struct message *reply = &exchange->reply;
    char bytes[sizeof(reply->bytes)];

    if (send(client.fd, request->bytes, request->length, MSG_NOSIGNAL) != (ssize_t)request->length)
        return complain("cannot send a request: %s", strerror(errno));
    /* Each piece is checked as it comes, since a wrong reply may be too short ever to end. */
    for (size_t done = 0; done < reply->length;) {
        ssize_t count = recv(client.fd, bytes, sizeof(bytes), 0);
        if (count <= 0)
            return complain("no reply: %s", count ? strerror(errno) : "the server hung up");
        if ((size_t)count > reply->length - done ||
            memcmp(bytes, reply->bytes + done, (size_t)count) != 0)
            return complain_of(bytes, (size_t)count);
        done += (size_t)count;
    }
    return true;
}

static bool ask_all(const struct exchange *exchanges)
{
    for (unsigned i = 0; i < KEYS; i++)
        if (!ask(&exchanges[i]))
            return false;
    return true;
}

static void choose_values(void)
{
    char key[16];
    char value[VALUE_BYTES + 1];

    client.batch++;
    for (unsigned i = 0; i < KEYS; i++) {
        snprintf(key, sizeof(key), "bench:%02u", i);
        snprintf(value, sizeof(value), "%-*u%*u", VALUE_BYTES / 2, client.batch, VALUE_BYTES / 2,
                 i);
        client.write_out(key, value, &client.sets[i], &client.gets[i]);
    }
}

/* A SET's reply does not show that the value arrived, so the last batch's are read back. */
static bool prepare(const void *timed)
{
    if (client.has_stored && timed == client.sets && !ask_all(client.gets))
        return false;
    choose_values();
    client.has_stored = true;
    return timed == client.sets || ask_all(client.sets);
}

static uint64_t time_batch(const void *timed, unsigned operations)
{
    (void)operations;
    uint64_t start = fenced_ticks();
    return ask_all(timed) ? fenced_ticks() - start : BATCH_FAILED;
}

static bool measure_exchanges(const char *name, uint16_t port, protocol *write_out,
                              const struct exchange *timed)
{
    client.write_out = write_out;
    client.has_stored = false;
    client.fd = connect_to_port(port);
    if (client.fd < 0)
        return complain("cannot connect to port %u: %s", port, strerror(errno));

    const struct workload workload = {
        .name = name,
        .operations = KEYS,
        .samples = 15,
        .prepare = prepare,
        .run = time_batch,
        .context = timed,
    };
    bool measured = measure(&workload) && ask_all(client.gets);
    close(client.fd);
    return measured;
}

bool measure_redis_get(const char *name, uint16_t port)
{
    return measure_exchanges(name, port, redis, client.gets);
}

bool measure_redis_set(const char *name, uint16_t port)
{
    return measure_exchanges(name, port, redis, client.sets);
}

bool measure_memcached_get(const char *name, uint16_t port)
{
    return measure_exchanges(name, port, memcached, client.gets);
}
