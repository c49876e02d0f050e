#include "report.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <uapi/epk.h>

#define PLACE_BYTES 96

void log_line(const char *format, ...)
{
    char text[400];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    usys_log(text, strlen(text));
}

long refuse(struct refusal *why, long error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(why->text, sizeof(why->text), format, arguments);
    va_end(arguments);
    return error;
}

long refuse_plainly(struct refusal *why, long error)
{
    return refuse(why, error, "%s", error == -ENOMEM ? "out of memory" : strerror((int)-error));
}

static bool is_past_image(struct span file, uint64_t address)
{
    struct elf_program program;

    if (!elf_check(file, &program))
        return false;
    const struct elf_segment *last = &program.segments[program.segment_count - 1];
    return address >= page_ceiling(last->address + last->memory_size);
}

/* Names an address of the process. One in the image is given as addr2line and objdump want it. */
static void describe_place(const struct process_info *info, struct span file, uintptr_t address,
                           char text[PLACE_BYTES])
{
    uintptr_t offset = address - info->slot;
    char symbol[PLACE_BYTES - 16];

    if (offset < SLOT_IMAGE || offset >= SLOT_IMAGE_END) {
        const char *where = "outside the program";
        if (page_floor(offset) == SLOT_SYSCALL)
            where = "the syscall page";
        else if (offset >= SLOT_ENTRIES && offset < SLOT_FORKED_THREADS)
            where = "a connection's entry";
        else if (address - BRIDGES < BRIDGES_BYTES)
            where = "a connection's bridge";
        snprintf(text, PLACE_BYTES, "0x%lx (%s)", (unsigned long)address, where);
        return;
    }
    unsigned in_image = (unsigned)(offset - SLOT_IMAGE);
    if (is_past_image(file, in_image))
        strlcpy(symbol, "a trampoline of the rewriter, or a wild jump", sizeof(symbol));
    else if (!elf_symbolize(file, in_image, symbol, sizeof(symbol)))
        strlcpy(symbol, "no symbol", sizeof(symbol));
    snprintf(text, PLACE_BYTES, "0x%x (%s)", in_image, symbol);
}

static long refuse_code(struct refusal *why, enum placement placement,
                        const struct process_info *info, struct span file,
                        const struct obstacle *obstacle)
{
    const char *first = info->forbidden[placement].name;
    char place[PLACE_BYTES];

    if (info->forbidden[PLACEMENT_SHARED].at == info->slot + SLOT_SYSCALL + SYSCALL_PAGE_EPK_KEYS)
        return refuse(why, -ENOEXEC, "it has allocated memory domains, and so must stay `user`");
    /* The rewriter changes all or nothing, so it may have stopped at what `shared` would allow. */
    if (placement == PLACEMENT_SHARED && obstacle->sequence[0] &&
        strcmp(obstacle->sequence, first) != 0) {
        describe_place(info, file, info->forbidden[placement].at, place);
        return refuse(why, -ENOEXEC,
                      "its code holds %s at %s, which a domain may not have, and the rewriter "
                      "stopped at %s: %s",
                      first, place, obstacle->sequence, obstacle->reason);
    }
    /* The kernel knows only the first sequence, which need not be the one at fault. */
    uintptr_t at = info->slot + SLOT_IMAGE + obstacle->address;
    describe_place(info, file, obstacle->sequence[0] ? at : info->forbidden[placement].at, place);
    return refuse(why, -ENOEXEC,
                  "its code holds %s at %s, which a domain may not have and which cannot be "
                  "rewritten: %s",
                  obstacle->sequence[0] ? obstacle->sequence : first, place, obstacle->reason);
}

long refuse_placement(struct refusal *why, long error, uint32_t placement, cap_t group,
                      struct span file, const struct obstacle *obstacle)
{
    bool is_shared = (uint8_t)placement == PLACEMENT_SHARED;
    struct process_info info = {0};
    struct system_info system = {0};

    if (error == -ENOSPC)
        return refuse(why, error, "no protection key is free: all %d domains%s are in use",
                      MAX_DOMAINS, is_shared ? " of that space" : "");
    if (error == -ENOEXEC && usys_cap_group_info(group, &info) == 0)
        return refuse_code(why, (uint8_t)placement, &info, file, obstacle);
    if (error == -EEXIST)
        return refuse(why, error,
                      "a relative by fork is placed there, and both have the same addresses; move "
                      "that process out first");
    if (error == -ENOTSUP && usys_system_info(&system) == 0)
        return refuse(why, error, "this machine has no %s: %s",
                      is_shared ? "shared spaces" : "domains",
                      is_shared ? system.shared_refused : system.domains_refused);
    return refuse_plainly(why, error);
}

void log_backtrace(const struct process_info *info, struct span file)
{
    char place[PLACE_BYTES];

    for (unsigned i = 0; i < CRASH_FRAMES && info->crash.frames[i]; i++) {
        /* A call that never returns can be its function's last instruction: name the call. */
        describe_place(info, file, info->crash.frames[i] - (i > 0), place);
        log_line("%s (pid %u) #%u %s", info->name, (unsigned)info->pid, i, place);
    }
}
