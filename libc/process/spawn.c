/* The parent's half of starting a program: it builds the start block, and procmgr loads. */
#include <chcore/process.h>

#include <string.h>
#include <unistd.h>

#include <chcore/start.h>

#include "process/bequest.h"
#include "process/verdict.h"

/* Only a program built without this library takes so long: it never says that it has its files. */
#define INHERIT_NS 30000000000ULL

static long absolute_path(char *path, const char *program, const char *directory)
{
    path[0] = '\0';
    if (program[0] == '\0')
        return -ENOENT;
    if (program[0] != '/') {
        strlcat(path, strchr(program, '/') ? directory : "/bin", PROCMGR_PATH_BYTES);
        strlcat(path, "/", PROCMGR_PATH_BYTES);
    }
    return strlcat(path, program, PROCMGR_PATH_BYTES) < PROCMGR_PATH_BYTES ? 0 : -ENAMETOOLONG;
}

static long start(const struct spawn_options *options, const struct bequest *bequest,
                  struct refusal *why)
{
    struct procmgr_spawn request = {.placement = options->placement};
    char *const only_name[] = {(char *)options->program, NULL};
    char directory[PROCMGR_PATH_BYTES];

    if (options->name)
        strlcpy(request.name, options->name, sizeof(request.name));
    if (!getcwd(directory, sizeof(directory)))
        return procmgr_refuse(why, -errno, NULL);

    const ipc_struct_t *procmgr = service_get(&procmgr_service);
    if (!procmgr)
        return procmgr_refuse(why, service_error(&procmgr_service), NULL);
    char *area = ipc_payload_area(procmgr);
    long result = absolute_path(area, options->program, directory);
    if (result < 0)
        return procmgr_refuse(why, result, NULL);
    result = start_block_build((struct start_block *)(area + PROCMGR_PATH_BYTES), START_BLOCK_MAX,
                               directory, options->argv ? options->argv : only_name,
                               options->envp ? options->envp : environ, bequest->descriptors,
                               bequest->count);
    if (result < 0)
        return procmgr_refuse(why, result, NULL);

    struct ipc_payload payload = {.in = area, .in_length = PROCMGR_PATH_BYTES + (size_t)result};
    struct procmgr_verdict verdict = {0};
    result = procmgr_call_spawn(procmgr, &request, &verdict, &payload);
    return procmgr_outcome(result, &verdict, why);
}

long process_spawn(const struct spawn_options *options, struct refusal *why)
{
    struct bequest bequest;
    long result = bequest_prepare(&bequest, options->fds, options->fd_count);

    if (result == -ENOTSUP)
        procmgr_refuse(why, result, "a child cannot inherit that kind of descriptor");
    else if (result < 0)
        procmgr_refuse(why, result, NULL);
    else
        result = start(options, &bequest, why);
    if (result > 0 && bequest.needs_servers) {
        struct procmgr_wait child = {deadline_after(INHERIT_NS), (uint32_t)result};
        (void)PROCMGR_CALL(await_inherited, &child, NULL, NULL);
    }
    bequest_release(&bequest);
    return result;
}
