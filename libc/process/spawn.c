/* The parent's half of starting a program: it builds the start block, and procmgr loads. */
#include <chcore/process.h>

#include <string.h>
#include <unistd.h>

#include <chcore/start.h>

#include "client.h"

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

static long export_descriptors(const struct spawn_options *options,
                               struct fd_description descriptors[START_DESCRIPTORS],
                               struct refusal *why)
{
    int sources[START_DESCRIPTORS];

    for (int fd = 0; fd < START_DESCRIPTORS; fd++)
        sources[fd] = fd;
    for (size_t i = 0; i < options->fd_count; i++) {
        const struct spawn_fd *change = &options->fds[i];
        if (change->child >= 0 && change->child < START_DESCRIPTORS)
            sources[change->child] = change->parent;
        else if (change->parent >= 0)
            return procmgr_refuse(why, -ENOTSUP, "a child inherits only descriptors 0, 1 and 2");
    }
    for (int fd = 0; fd < START_DESCRIPTORS; fd++) {
        int result = fd_export(sources[fd], &descriptors[fd]);
        if (result < 0)
            return procmgr_refuse(why, result, "a child cannot inherit that kind of descriptor");
    }
    return 0;
}

long process_spawn(const struct spawn_options *options, struct refusal *why)
{
    struct procmgr_spawn request = {.placement = options->placement};
    struct fd_description descriptors[START_DESCRIPTORS];
    char *const only_name[] = {(char *)options->program, NULL};
    char directory[PROCMGR_PATH_BYTES];

    if (options->name)
        strlcpy(request.name, options->name, sizeof(request.name));
    if (!getcwd(directory, sizeof(directory)))
        return procmgr_refuse(why, -errno, NULL);
    long result = export_descriptors(options, descriptors, why);
    if (result < 0)
        return result;

    const ipc_struct_t *procmgr = service_get(&procmgr_service);
    if (!procmgr)
        return procmgr_refuse(why, service_error(&procmgr_service), NULL);
    char *area = ipc_payload_area(procmgr);
    result = absolute_path(area, options->program, directory);
    if (result < 0)
        return procmgr_refuse(why, result, NULL);
    result = start_block_build((struct start_block *)(area + PROCMGR_PATH_BYTES), START_BLOCK_MAX,
                               directory, options->argv ? options->argv : only_name,
                               options->envp ? options->envp : environ, descriptors);
    if (result < 0)
        return procmgr_refuse(why, result, NULL);

    struct ipc_payload payload = {.in = area, .in_length = PROCMGR_PATH_BYTES + (size_t)result};
    struct procmgr_verdict verdict = {0};
    result = procmgr_call_spawn(procmgr, &request, &verdict, &payload);
    return procmgr_outcome(result, &verdict, why);
}
