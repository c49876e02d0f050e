/* bench http: a client fetches a 1 KiB page from httpd. The figure covers both and all between. */
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include <chcore/clock.h>
#include <chcore/lock.h>

#include "../httpload/placements.h"
#include "arrangement.h"
#include "bench.h"
#include "echo.h"
#include "helper.h"
#include "requests.h"

#define DOMAINS_PORT 8079
#define START_TRIES 2000
#define START_PAUSE_US 5000

static bool arrange(const struct placements *saved, const struct arrangement *arrangement)
{
    for (unsigned i = 0; i < WEB_SERVER_COUNT; i++)
        if (placements_move(saved, i, arrangement->servers, NULL) < 0)
            return false;
    return placements_move(saved, WEB_HTTPD, arrangement->applications, NULL) >= 0 &&
           place_self(arrangement->applications);
}

static bool measure_case(const struct placements *saved, const struct arrangement *arrangement,
                         bool close)
{
    static char name[32];

    snprintf(name, sizeof(name), "%s-%s", close ? "close" : "keepalive", arrangement->name);
    begin_case(name);
    return !is_wanted(name) || (arrange(saved, arrangement) && measure_requests(name, close));
}

static bool accepts_clients(uint16_t port)
{
    const struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    bool accepts = connect(fd, (const struct sockaddr *)&address, sizeof(address)) == 0;

    close(fd);
    return accepts;
}

/* Starts a second httpd, with a memory domain for each connection. Gives its pid, or 0. */
static uint32_t start_httpd_with_domains(void)
{
    char port[8];
    char *argv[] = {"httpd", "--domains", "-p", port, NULL};
    const struct spawn_options options = {
        .program = "httpd", .argv = argv, .name = "bench-httpd", .placement = PLACEMENT_USER};
    struct refusal why;

    snprintf(port, sizeof(port), "%d", DOMAINS_PORT);
    long pid = process_spawn(&options, &why);
    if (pid < 0)
        return complain("cannot start httpd: %s", why.text);
    for (int tries = 0; tries < START_TRIES && !accepts_clients(DOMAINS_PORT); tries++) {
        if (process_wait((uint32_t)pid, deadline_after(START_PAUSE_US * NS_PER_US), NULL) == pid)
            return complain("httpd --domains has ended");
    }
    return (uint32_t)pid;
}

/* Only a process placed `user` has memory domains, so these go with the cases of that name. */
static bool measure_with_domains(const struct placements *saved, const struct arrangement *user)
{
    static const char *const names[] = {"keepalive-domains", "close-domains"};
    const bool are_wanted[] = {is_wanted(names[0]), is_wanted(names[1])};
    bool all = true;

    if (!are_wanted[0] && !are_wanted[1])
        return true;
    begin_case(names[!are_wanted[0]]);
    uint32_t pid = arrange(saved, user) ? start_httpd_with_domains() : 0;
    if (!pid)
        return false;
    for (int close = 0; close <= 1; close++) {
        begin_case(names[close]);
        all &= !are_wanted[close] || measure_requests_on(names[close], DOMAINS_PORT, close);
    }
    process_kill_pid(pid, SIGKILL, 0, NULL);
    process_wait(pid, DEADLINE_NEVER, NULL);
    return all;
}

static bool measure_other_cases(const struct placements *saved, const struct arrangement *where)
{
    if (where->applications != PLACEMENT_USER)
        return true;
    if (where->servers == PLACEMENT_USER)
        return measure_with_domains(saved, where);
    begin_case(NULL);
    return where->servers != PLACEMENT_KERNEL || !echoes_are_wanted(where->name) ||
           (arrange(saved, where) && measure_echoes(where->name));
}

bool bench_http(void)
{
    struct placements saved;
    if (!placements_save(&saved, "bench"))
        return false;

    bool all = true;
    for (int close = 0; close <= 1; close++)
        for (const struct arrangement *p = possible_arrangements(); p->name; p++)
            all &= measure_case(&saved, p, close);
    for (const struct arrangement *p = possible_arrangements(); p->name; p++)
        all &= measure_other_cases(&saved, p);
    return placements_restore(&saved) && all;
}
