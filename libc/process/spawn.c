/* The parent's half of starting a program: it builds the start block, and procmgr loads. */
#include "process/spawn.h"

#include <string.h>
#include <unistd.h>

#include <chcore/start.h>

#include "base/limits.h"
#include "base/stack.h"
#include "files/bootfs.h"
#include "files/directory.h"
#include "process/program.h"
#include "process/script.h"
#include "process/verdict.h"
#include "signal/hooks.h"

_Static_assert(PATH_BYTES == PROCMGR_PATH_BYTES, "a location's path is sent as it is");

/* Writes the path and the start block to `area`, and gives their size. */
static long build_payload(char *area, const char *path, const struct spawn_options *options,
                          const struct bequest *bequest)
{
    char *const only_name[] = {(char *)options->program, NULL};
    struct start_block *block = (struct start_block *)(area + PROCMGR_PATH_BYTES);
    char directory[PATH_BYTES];
    struct fs_origin origin;

    working_directory_get(directory, &origin);
    strlcpy(area, path, PROCMGR_PATH_BYTES);
    long size = start_block_build(
        block, START_BLOCK_MAX, directory, options->argv ? options->argv : only_name,
        options->envp ? options->envp : environ, bequest->descriptors, bequest->count);
    block->origin = origin;
    block->follows_exec = bequest->is_for_exec;
    block->limits = process_limits;
    return size < 0 ? size : PROCMGR_PATH_BYTES + size;
}

static struct procmgr_bequest signals_for(const struct spawn_options *options)
{
    struct procmgr_bequest bequest = {.defaults = options->default_signals,
                                      .has_mask = options->signal_mask || signals_own_mask};

    if (options->signal_mask)
        bequest.mask = *options->signal_mask;
    else if (signals_own_mask)
        bequest.mask = signals_own_mask();
    return bequest;
}

/* `pmo` is negative for a program of the boot image. */
static long ask_procmgr(const char *path, cap_t pmo, size_t size,
                        const struct spawn_options *options, const struct bequest *bequest,
                        struct procmgr_verdict *verdict)
{
    struct procmgr_spawn_file request = {.spawn = {.placement = options->placement,
                                                   .in_background = options->in_background,
                                                   .replaces_caller = bequest->is_for_exec,
                                                   .signals = signals_for(options)},
                                         .size = size};
    const ipc_struct_t *procmgr = service_get(&procmgr_service);

    if (!procmgr)
        return service_error(&procmgr_service);
    if (options->process_group) {
        request.spawn.sets_group = true;
        request.spawn.process_group = *options->process_group;
    }
    if (options->name)
        strlcpy(request.spawn.name, options->name, sizeof(request.spawn.name));
    long result = build_payload(ipc_payload_area(procmgr), path, options, bequest);
    if (result < 0)
        return result;

    struct ipc_payload payload = {.in = ipc_payload_area(procmgr), .in_length = (size_t)result};
    if (pmo < 0)
        return procmgr_call_spawn(procmgr, &request.spawn, verdict, &payload);
    result = ipc_set_msg_cap(procmgr->endpoint, 0, pmo, RIGHT_READ);
    return result < 0 ? result : procmgr_call_spawn_file(procmgr, &request, verdict, &payload);
}

/* The file is read first: that may call procmgr too, through the buffer that the payload is in. */
long spawn_start(const char *path, const struct spawn_options *options,
                 const struct bequest *bequest, struct procmgr_verdict *verdict)
{
    struct location at;
    size_t size = 0;
    long result = mount_locate(path, &at);

    if (result < 0)
        return result;
    if (at.filesystem == &bootfs)
        return ask_procmgr(at.text, -1, 0, options, bequest, verdict);

    cap_t pmo = program_read(&at, &size);
    if (pmo < 0)
        return pmo;
    result = ask_procmgr(at.text, pmo, size, options, bequest, verdict);
    usys_cap_close(pmo);
    return result;
}

long spawn_start_open(struct file *file, const struct spawn_options *options,
                      const struct bequest *bequest, struct procmgr_verdict *verdict)
{
    size_t size = 0;
    cap_t pmo = program_read_open(file, &size);

    if (pmo < 0)
        return pmo;
    long result = ask_procmgr(options->program, pmo, size, options, bequest, verdict);
    usys_cap_close(pmo);
    return result;
}

static bool is_no_file(long error)
{
    return error == -ENOENT || error == -ENOTDIR || error == -EISDIR;
}

int search_next(const char **search, const char *name, char path[PATH_BYTES])
{
    const char *directory = *search;
    size_t length = strcspn(directory, ":");

    *search = directory[length] ? directory + length + 1 : NULL;
    if (length >= PATH_BYTES)
        return -ENAMETOOLONG;
    strlcpy(path, length ? directory : ".", length ? length + 1 : PATH_BYTES);
    strlcat(path, "/", PATH_BYTES);
    return strlcat(path, name, PATH_BYTES) < PATH_BYTES ? 0 : -ENAMETOOLONG;
}

static long find_and_start(const struct spawn_options *options, const struct bequest *bequest,
                           struct procmgr_verdict *verdict)
{
    const char *search = options->search ? options->search : "/bin";
    char path[PATH_BYTES];

    if (!*options->program || strchr(options->program, '/'))
        return script_start_if_refused(spawn_start(options->program, options, bequest, verdict),
                                       options->program, options, bequest, verdict);
    for (;;) {
        long result = search_next(&search, options->program, path);
        if (result == 0)
            result = spawn_start(path, options, bequest, verdict);
        if (!search || !is_no_file(result < 0 ? result : verdict->result))
            return script_start_if_refused(result, path, options, bequest, verdict);
    }
}

static long spawn_child(const struct spawn_options *options, struct refusal *why)
{
    struct procmgr_verdict verdict = {0};
    struct bequest bequest;
    long result = bequest_prepare(&bequest, options->fds, options->fd_count);

    if (result == -ENOTSUP)
        procmgr_refuse(why, result, "a child cannot inherit that kind of descriptor");
    else if (result < 0)
        procmgr_refuse(why, result, NULL);
    else
        result = procmgr_outcome(find_and_start(options, &bequest, &verdict), &verdict, why);
    if (result > 0)
        bequest_await(&bequest, (uint32_t)result);
    bequest_release(&bequest);
    return result;
}

long process_spawn(const struct spawn_options *options, struct refusal *why)
{
    return WITH_ROOM(spawn_child, options, why, 0);
}
