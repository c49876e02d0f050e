/*
 * Shared mappings of files. Each has a handle of its own in `fs`, its view, through which it gets
 * the pmos that hold the file's pages. servers/fs/views.h says how the server keeps them.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "base/fork.h"
#include "mapping/view.h"
#include "signal/fault.h"

struct view *all_views;

static void close_handle(const struct view *view)
{
    fs_call_close(&view->link->connection, &(struct fs_handle){view->range.handle, 0}, NULL, NULL);
}

/* Gives the view a handle of its own, for the same open file as the one that it has. */
static long adopt(struct view *view)
{
    const ipc_struct_t *fs = &view->link->connection;
    long result =
        fs_call_adopt(fs, &(struct fs_handle){view->range.handle, view->secret}, NULL, NULL);

    view->range.handle = result < 0 ? 0 : (uint64_t)result;
    return result < 0 ? served_result(result) : fs_call_view(fs, &view->range, NULL, NULL);
}

static void discard(struct view *view)
{
    if (view->link)
        close_handle(view);
    link_release(view->link);
    free(view->parts);
    free(view);
}

/* Gives the pmo that holds the byte at `offset`, after supplying one if the server has none. */
static cap_t get_window(const struct view *view, uint64_t offset, struct fs_range *window)
{
    const ipc_struct_t *fs = &view->link->connection;
    struct fs_handle request = {view->range.handle, (int64_t)offset};
    long result;

    while ((result = fs_call_window(fs, &request, window, NULL)) == 0) {
        cap_t pmo = (cap_t)usys_pmo_create(window->end - window->start);
        result = pmo < 0 ? pmo : ipc_set_msg_cap(fs->endpoint, 0, pmo, RIGHT_READ | RIGHT_WRITE);
        if (result >= 0)
            result = fs_call_window(fs, &request, window, NULL);
        usys_cap_close(pmo);
        if (result)
            break;
    }
    return result < 0 ? (cap_t)served_result(result) : ipc_get_msg_cap(fs->endpoint, 0);
}

static long map_windows(const struct view *view, uint32_t flags)
{
    struct fs_range window = {0};

    for (uint64_t at = view->range.start; at < view->range.end; at = window.end) {
        cap_t pmo = get_window(view, at, &window);
        if (pmo < 0)
            return pmo;

        struct map_request request = {.address = view->address + (at - view->range.start),
                                      .size = MIN(window.end, view->range.end) - at,
                                      .offset = at - window.start,
                                      .pmo = pmo,
                                      .flags = flags};
        long result = window.start <= at && at < window.end ? mapping_put(&request) : -EPROTO;
        usys_cap_close(pmo);
        if (result < 0)
            return result;
    }
    return 0;
}

static long fill_range(struct view *view, const struct map_request *request)
{
    long address = mapping_put(&(struct map_request){
        .address = request->address, .size = request->size, .pmo = PMO_ANONYMOUS});

    if (address < 0)
        return address;
    view->address = (uintptr_t)address;

    long result = map_windows(view, request->flags);
    if (result < 0)
        usys_vmspace_unmap(CAP_SELF_VMSPACE, view->address, request->size);
    return result < 0 ? result : address;
}

/* Lists a view that has just been mapped whole, and closes what lies beyond the end of the file. */
static long enlist(struct view *view, const struct map_request *request, const struct stat *status)
{
    uintptr_t start = view->address;

    view->device = status->st_dev;
    view->inode = status->st_ino;
    view->open_end = start + request->size;
    *view->parts =
        (struct part){NULL, start, view->open_end, request->flags & (VM_READ | VM_WRITE)};
    view->next = all_views;
    all_views = view;
    mappings_accept_faults();

    long result = view_follow_size(view, (uint64_t)status->st_size);
    if (result < 0) {
        usys_vmspace_unmap(CAP_SELF_VMSPACE, start, request->size);
        views_forget(start, start + request->size);
    }
    return result < 0 ? result : (long)start;
}

long view_of_copy(const struct map_request *request, const struct stat *status)
{
    struct view *view = malloc(sizeof(*view));
    struct part *part = malloc(sizeof(*part));

    if (!view || !part) {
        free(view);
        free(part);
        usys_vmspace_unmap(CAP_SELF_VMSPACE, request->address, request->size);
        return -ENOMEM;
    }
    *view = (struct view){.range = {0, request->offset, request->offset + request->size, 0},
                          .address = request->address,
                          .parts = part};
    return enlist(view, request, status);
}

long view_map(struct file *file, const struct map_request *request, const struct stat *status)
{
    const struct served_file *served = (struct served_file *)file;
    struct view *view = malloc(sizeof(*view));
    struct fs_value secret = {0};

    if (!view)
        return -ENOMEM;
    long result = fs_call_share(&served->link->connection,
                                &(struct fs_handle){served->handle, FS_AT_OWN}, &secret, NULL);
    *view = (struct view){
        .link = link_hold(served->link),
        .range = {served->handle, request->offset, request->offset + request->size, 0},
        .secret = secret.value,
        .parts = malloc(sizeof(struct part)),
    };
    if (result < 0 || !view->parts) {
        view->range.handle = 0;
        result = result < 0 ? served_result(result) : -ENOMEM;
    } else if ((result = adopt(view)) == 0) {
        result = fill_range(view, request);
    }
    if (result < 0) {
        discard(view);
        return result;
    }
    return enlist(view, request, status);
}

static long cut_out(struct view *view, uintptr_t start, uintptr_t end)
{
    for (struct part **link = &view->parts, *part; (part = *link);) {
        if (start <= part->start && part->end <= end) {
            *link = part->next;
            free(part);
            continue;
        }
        if (part->start < start && end < part->end) {
            struct part *tail = malloc(sizeof(*tail));
            if (!tail)
                return -ENOMEM;
            *tail = (struct part){part->next, end, part->end, part->rights};
            *part = (struct part){tail, part->start, start, part->rights};
        } else if (part->start < start) {
            part->end = MIN(part->end, start);
        } else {
            part->start = MAX(part->start, end);
        }
        link = &part->next;
    }
    return 0;
}

long views_forget(uintptr_t start, uintptr_t end)
{
    for (struct view **link = &all_views, *view; (view = *link);) {
        if (cut_out(view, start, end) < 0)
            return -ENOMEM;
        if (view->parts) {
            link = &view->next;
        } else {
            *link = view->next;
            discard(view);
        }
    }
    return 0;
}

long views_write_back(uintptr_t start, uintptr_t end, bool syncs)
{
    for (const struct view *view = all_views; view; view = view->next) {
        for (const struct part *part = view->parts; part && view->link; part = part->next) {
            uintptr_t from = MAX(start, part->start), to = MIN(end, part->end);
            struct fs_range request = {view->range.handle,
                                       view->range.start + (from - view->address),
                                       view->range.start + (to - view->address), syncs};
            long result =
                from < to ? fs_call_write_back(&view->link->connection, &request, NULL, NULL) : 0;
            if (result < 0)
                return served_result(result);
        }
    }
    return 0;
}

bool mappings_hold(bool holds)
{
    if (holds)
        lock_acquire(&mappings_lock);
    else
        lock_release(&mappings_lock);
    return holds && all_views;
}

/* A view whose server has died since stays stale, as the parent's is. */
int mappings_after_fork(void)
{
    for (struct view *view = all_views; view; view = view->next) {
        struct link *link = NULL;
        long result = -ESTALE;

        if (view->link && served_acquire_link(&link) == 0) {
            view->link = link;
            result = adopt(view);
        }
        if (result < 0 && result != -ESTALE)
            return (int)result;
    }
    if (all_views)
        mappings_accept_faults();
    return 0;
}
