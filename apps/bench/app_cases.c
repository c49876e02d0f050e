#include "app_cases.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"
#include "cache_client.h"
#include "requests.h"

#define START_ATTEMPTS 1200
#define PAUSE_MICROSECONDS 50000

extern char **environ;

struct app {
    const char *name;        /* of its cases, before the placement */
    const char *with;        /* the value of `run --with` that adds it */
    const char *const *argv; /* the first is the program's path */
    uint16_t port;
    bool (*measure)(const char *name, uint16_t port);
};

static const char *const nginx[] = {"/bin/nginx", NULL};
/* It reads no dump from the working folder, and writes none. */
static const char *const redis[] = {"/bin/redis-server", "--save", "", "--dir", "/bin", NULL};
static const char *const memcached[] = {"/bin/memcached", "-u", "root", NULL};

static const struct app apps[] = {
    {"nginx", "nginx", nginx, 8080, measure_keepalive},
    {"redis-get", "redis", redis, 6379, measure_redis_get},
    {"redis-set", "redis", redis, 6379, measure_redis_set},
    {"memcached-get", "memcached", memcached, 11211, measure_memcached_get},
};

static bool is_listening(uint16_t port)
{
    int fd = connect_to_port(port);

    if (fd >= 0)
        close(fd);
    return fd >= 0;
}

static void stop(pid_t server)
{
    /* Asked this way, nginx removes its pid file. */
    kill(server, SIGTERM);
    waitpid(server, NULL, 0);
}

static bool await_listener(const struct app *app, pid_t server)
{
    for (unsigned i = 0; i < START_ATTEMPTS; i++) {
        usleep(PAUSE_MICROSECONDS);
        if (is_listening(app->port))
            return true;
        if (waitpid(server, NULL, WNOHANG) == server)
            return complain("%s ended before it listened on port %u", app->argv[0], app->port);
    }
    kill(server, SIGKILL);
    waitpid(server, NULL, 0);
    return complain("%s does not listen on port %u", app->argv[0], app->port);
}

/* Gives 0 after a complaint. */
static pid_t start(const struct app *app)
{
    posix_spawn_file_actions_t quiet;
    pid_t server;

    /* The client would overwrite keys in somebody's own server. */
    if (is_listening(app->port))
        return complain("port %u is in use; stop that server first", app->port);
    posix_spawn_file_actions_init(&quiet);
    int error = posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    if (!error)
        error = posix_spawn(&server, app->argv[0], &quiet, NULL, (char *const *)app->argv, environ);
    posix_spawn_file_actions_destroy(&quiet);
    if (error)
        return complain("cannot run %s: %s", app->argv[0], strerror(error));
    return await_listener(app, server) ? server : 0;
}

static bool is_installed(const struct app *app)
{
    return access(app->argv[0], F_OK) == 0;
}

static bool measure_app(const struct app *app, const char *const *places, app_arranger *arrange)
{
    static char name[32];
    pid_t server = 0;
    bool all = true;

    for (unsigned i = 0; places[i]; i++) {
        snprintf(name, sizeof(name), "%s-%s", app->name, places[i]);
        if (!is_wanted(name))
            continue;
        begin_case(name);
        if (!is_installed(app)) {
            begin_case(app->name);
            complain("there is no %s; boot with `run --with %s`", app->argv[0], app->with);
            return !is_named(name);
        }
        if (!server && !(server = start(app)))
            return false;
        all &= (!arrange || arrange(i, server)) && app->measure(name, app->port);
    }
    if (server)
        stop(server);
    return all;
}

bool measure_apps(const char *const *places, app_arranger *arrange)
{
    bool all = true;
    bool any = false;

    for (size_t i = 0; i < COUNT_OF(apps); i++) {
        all &= measure_app(&apps[i], places, arrange);
        any |= is_installed(&apps[i]);
    }
    return all && any;
}
