/* httpd: a static HTTP/1.1 server on BSD sockets. docs/http.md is its manual. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "platform.h"
#include "server.h"
#include "site.h"

#define MAX_TIMEOUT_SECONDS 86400
#define LONGEST_PAUSE_US 500000
#define TRIES_AT_START 10

static const char usage[] =
    "usage: httpd [-p PORT] [-a ADDRESS] [-t SECONDS] [--domains] [ROOT]\n"
    "Serves the files under ROOT (/www).\n"
    "  -p PORT     listen on this port, from 1 to 65535 (80)\n"
    "  -a ADDRESS  listen on this IPv4 address only (all)\n"
    "  -t SECONDS  drop an idle or stalled client after this long, from 1 to 86400 (30)\n"
    "  --domains   keep each connection's data in a memory domain of its own\n";

struct options {
    const char *root;
    struct in_addr address;
    uint64_t port;
    uint64_t timeout_seconds;
    bool has_domains;
};

static bool parse_option(const char *name, const char *value, struct options *options)
{
    if (strcmp(name, "-p") == 0)
        return string_to_number(value, 1, UINT16_MAX, &options->port);
    if (strcmp(name, "-t") == 0)
        return string_to_number(value, 1, MAX_TIMEOUT_SECONDS, &options->timeout_seconds);
    if (strcmp(name, "-a") == 0)
        return value && inet_pton(AF_INET, value, &options->address) == 1;
    return false;
}

static bool parse_arguments(char **arguments, struct options *options)
{
    for (; *arguments; arguments++) {
        const char *word = *arguments;
        if (word[0] != '-' && !options->root) {
            options->root = word;
            continue;
        }
        if (strcmp(word, "--domains") == 0) {
            options->has_domains = true;
            continue;
        }
        const char *value = *++arguments;
        if (!parse_option(word, value, options)) {
            fprintf(stderr, "httpd: cannot use '%s%s%s'\n%s", word, value ? " " : "",
                    value ? value : "", usage);
            return false;
        }
    }
    if (!options->root)
        options->root = SITE_DEFAULT_ROOT;
    return true;
}

/* Gives a non-blocking listener, or a negated error. */
static int listen_on(struct in_addr host, uint16_t port)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = host};
    const int on = 1;

    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd < 0)
        return -errno;
    /* Clients inherit TCP_NODELAY, so the end of a reply never waits for an acknowledgement. */
    if (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) < 0 ||
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)) < 0 ||
        fcntl(fd, F_SETFL, O_NONBLOCK) < 0 ||
        bind(fd, (const struct sockaddr *)&address, sizeof(address)) < 0 ||
        listen(fd, SERVER_MAX_CLIENTS) < 0) {
        int error = -errno;
        close(fd);
        return error;
    }
    return fd;
}

/*
 * A network that is down comes back when its servers do, and the port of an httpd that has just
 * died is free once the socket server has cleaned up.
 */
static int listen_patiently(const struct options *options, uint64_t tries)
{
    for (useconds_t pause = 1000;; pause = pause < LONGEST_PAUSE_US ? 2 * pause : pause) {
        int listener = listen_on(options->address, (uint16_t)options->port);
        if ((listener != -ENETDOWN && listener != -EADDRINUSE) || --tries == 0)
            return listener;
        usleep(pause);
    }
}

/* Gives the negated error that ended the service. */
static int serve(int listener, const struct options *options)
{
    while (listener >= 0) {
        int error = server_run(listener, options->timeout_seconds * 1000);
        close(listener);
        listener = error == -ENETDOWN ? listen_patiently(options, UINT64_MAX) : error;
    }
    return listener;
}

int main(int argc, char **argv)
{
    struct options options = {.address = {htonl(INADDR_ANY)}, .port = 80, .timeout_seconds = 30};

    if (argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)) {
        fputs(usage, stdout);
        return 0;
    }
    if (!parse_arguments(argv + 1, &options))
        return 2;

    int error = site_set_root(options.root);
    if (error) {
        fprintf(stderr, "httpd: cannot serve %s: %s\n", options.root, strerror(-error));
        return 1;
    }
    error = options.has_domains ? server_use_vaults() : 0;
    if (error) {
        fprintf(stderr, "httpd: cannot use --domains: %s\n",
                error == -ENOTSUP ? "it needs the placement `user`, and a CPU with protection keys"
                                  : strerror(-error));
        return 1;
    }
    int listener = listen_patiently(&options, TRIES_AT_START);
    if (listener < 0) {
        fprintf(stderr, "httpd: cannot listen on port %u: %s\n", (unsigned)options.port,
                strerror(-listener));
        return 1;
    }
    platform_announce_ready();

    error = serve(listener, &options);
    fprintf(stderr, "httpd: stopped serving: %s\n", strerror(-error));
    return 1;
}
