#include "views.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

/* Of one mount. Each takes one of the server's capabilities, and one of its mappings. */
#define MOST_WINDOWS 256

struct view {
    struct view *next;
    const struct handle *handle;
    uint64_t start, end;
    long charged; /* to the client, for this and for the server's page tables */
};

struct window {
    struct window *next;
    uint32_t inode;
    uint64_t start, end;
    uint64_t file_size; /* what lies beyond this in the window is no part of the file */
    bool has_had_writer;
    badge_t holder; /* whose share of the windows it counts towards */
    cap_t pmo;
    char *bytes;
};

#define for_each_window(w, mount, number)                              \
    for (struct window * (w) = (mount)->windows; (w); (w) = (w)->next) \
        if ((w)->inode == (number) || (number) == EVERY_INODE)

static long file_size(struct mount *mount, uint32_t inode)
{
    struct disk_inode status;
    int error = volume_status(mount->volume, inode, &status);

    return error < 0 ? error : (long)status.size;
}

__attribute__((noinline)) void windows_read(const struct mount *mount, uint32_t inode, void *bytes,
                                            size_t size, uint64_t at)
{
    for_each_window(window, mount, inode)
    {
        uint64_t from = MAX(at, window->start), to = MIN(at + size, window->end);
        if (from < to)
            memcpy((char *)bytes + (from - at), window->bytes + (from - window->start), to - from);
    }
}

/* What a mapping has stored beyond the end of the file must not show when the file grows. */
void windows_follow_size(struct mount *mount, uint32_t inode)
{
    for_each_window(window, mount, inode)
    {
        long size = file_size(mount, inode);
        if (size < 0)
            return;
        uint64_t from = MAX(MIN((uint64_t)size, window->file_size), window->start);
        uint64_t to = MIN(MAX((uint64_t)size, window->file_size), window->end);
        if (from < to)
            memset(window->bytes + (from - window->start), 0, to - from);
        window->file_size = (uint64_t)size;
    }
}

__attribute__((noinline)) void windows_write(struct mount *mount, uint32_t inode, const void *bytes,
                                             size_t size, uint64_t at)
{
    windows_follow_size(mount, inode);
    for_each_window(window, mount, inode)
    {
        uint64_t from = MAX(at, window->start), to = MIN(at + size, window->end);
        if (from < to)
            memcpy(window->bytes + (from - window->start), (const char *)bytes + (from - at),
                   to - from);
    }
}

/* No page table says which pages a client has written, so each is compared with the volume's. */
static long write_back(struct mount *mount, const struct window *window, uint64_t start,
                       uint64_t end)
{
    char stored[PAGE_BYTES];

    end = window->has_had_writer ? MIN(end, MIN(window->end, window->file_size)) : 0;
    for (uint64_t at = MAX(start, window->start); at < end;) {
        const char *bytes = window->bytes + (at - window->start);
        size_t size = MIN(end - at, sizeof(stored));
        long result = volume_read(mount->volume, window->inode, stored, size, at);

        if (result == (long)size && memcmp(stored, bytes, size) == 0)
            at += size;
        else if (result >= 0)
            result = volume_write(mount->volume, window->inode, bytes, size, &at);
        if (result < 0)
            return result;
    }
    return 0;
}

static long write_back_range(struct mount *mount, uint32_t inode, uint64_t start, uint64_t end)
{
    long first = 0;

    for_each_window(window, mount, inode)
    {
        long result = write_back(mount, window, start, end);
        first = first ? first : result;
    }
    return first;
}

__attribute__((noinline)) long windows_write_back(struct mount *mount, uint32_t inode)
{
    return write_back_range(mount, inode, 0, UINT64_MAX);
}

static struct view **link_to(struct mount *mount, const struct handle *handle)
{
    struct view **link = &mount->views;

    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

static bool overlaps(const struct view *view, const struct window *window)
{
    return view->handle->file->inode == window->inode && view->start < window->end &&
           window->start < view->end;
}

static const struct view *any_view_of(const struct mount *mount, const struct window *window)
{
    const struct view *view = mount->views;

    while (view && !overlaps(view, window))
        view = view->next;
    return view;
}

/* Hands the window on to another view, or else frees it. */
static long leave_window(struct mount *mount, struct window **link)
{
    struct window *window = *link;
    const struct view *heir = any_view_of(mount, window);

    share_add(&mount->window_share, window->holder, -1);
    if (heir) {
        window->holder = heir->handle->owner;
        share_add(&mount->window_share, window->holder, 1);
        return 0;
    }
    long result = volume_failure(mount->volume) ? 0 : write_back(mount, window, 0, UINT64_MAX);
    if (result < 0)
        mount->has_lost_changes = true;
    *link = window->next;
    usys_vmspace_unmap(CAP_SELF_VMSPACE, (uintptr_t)window->bytes, window->end - window->start);
    usys_cap_close(window->pmo);
    free(window);
    return result;
}

__attribute__((noinline)) long view_close(struct mount *mount, const struct handle *handle)
{
    struct view **place = link_to(mount, handle);
    struct view *view = *place;
    long first = 0;

    if (!view)
        return 0;
    *place = view->next;
    for (struct window **link = &mount->windows, *next; *link;) {
        next = (*link)->next;
        long result = overlaps(view, *link) ? leave_window(mount, link) : 0;
        first = first ? first : result;
        if (*link != next)
            link = &(*link)->next;
    }
    usys_ipc_charge_memory(badge_endpoint(handle->owner), -view->charged);
    free(view);
    return first;
}

static long open_view(struct mount *mount, struct handle *handle, const struct fs_range *request)
{
    struct disk_inode status;

    if (!handle || *link_to(mount, handle))
        return -EBADF;
    handle->keeps_locks = true;
    if (!(handle->file->flags & FS_READ))
        return -EACCES;
    if (request->start >= request->end || request->end > INT64_MAX ||
        (request->start | request->end) % PAGE_BYTES)
        return -EINVAL;
    if (volume_status(mount->volume, handle->file->inode, &status) < 0)
        return -EIO;
    if ((disk_mode_shown(&status) & S_IFMT) != S_IFREG)
        return -ENODEV;

    long charge = (long)(sizeof(struct view) + (request->end - request->start) / 256);
    if (usys_ipc_charge_memory(badge_endpoint(handle->owner), charge) < 0)
        return -ENOMEM;
    struct view *view = malloc(sizeof(*view));
    if (!view) {
        usys_ipc_charge_memory(badge_endpoint(handle->owner), -charge);
        return -ENOMEM;
    }
    *view = (struct view){mount->views, handle, request->start, request->end, charge};
    mount->views = view;
    return 0;
}

long fs_serve_view(struct ipc_request *call, const struct fs_range *request,
                   struct ipc_none *reply __unused)
{
    struct mount *mount = handle_enter(request->handle);

    return mount_leave(mount,
                       open_view(mount, handle_find(mount, call->badge, request->handle), request));
}

static long fill(struct mount *mount, struct window *window)
{
    long size = file_size(mount, window->inode);

    window->file_size = (uint64_t)size;
    for (uint64_t at = window->start; size > 0 && at < window->end; at += (uint64_t)size)
        size = volume_read(mount->volume, window->inode, window->bytes + (at - window->start),
                           window->end - at, at);
    return size < 0 ? size : 0;
}

/* Takes over the capability in `model`, if it succeeds. */
static long add_window(struct mount *mount, struct window model)
{
    struct map_request request = {
        .size = model.end - model.start, .pmo = model.pmo, .flags = VM_READ | VM_WRITE};

    if (!share_allows(&mount->window_share, MOST_WINDOWS, model.holder, 1))
        return -EMFILE;
    long address = usys_vmspace_map(CAP_SELF_VMSPACE, &request);
    if (address < 0)
        return address;
    model.bytes = (char *)address;

    struct window *window = malloc(sizeof(*window));
    long result = window ? fill(mount, &model) : -ENOMEM;
    if (result < 0) {
        free(window);
        usys_vmspace_unmap(CAP_SELF_VMSPACE, (uintptr_t)address, request.size);
        return result;
    }
    *window = model;
    window->next = mount->windows;
    mount->windows = window;
    share_add(&mount->window_share, model.holder, 1);
    return 0;
}

/* `offered` becomes -1 if a window has taken it. */
static long find_window(struct mount *mount, const struct view *view, uint64_t at, cap_t *offered,
                        struct fs_range *reply)
{
    const struct open_file *file = view->handle->file;
    bool writes = file->flags & FS_WRITE;

    if (at < view->start || at >= view->end || at % PAGE_BYTES)
        return -EINVAL;
    *reply = (struct fs_range){.start = at, .end = view->end};
    for_each_window(window, mount, file->inode)
    {
        if (window->start > at)
            reply->end = MIN(reply->end, window->start);
        if (window->start > at || window->end <= at)
            continue;
        window->has_had_writer |= writes;
        *reply = (struct fs_range){.start = window->start, .end = window->end};
        long result = ipc_set_msg_cap(badge_endpoint(view->handle->owner), 0, window->pmo,
                                      RIGHT_READ | (writes ? RIGHT_WRITE : 0));
        return result < 0 ? result : 1;
    }
    if (*offered < 0 || usys_pmo_size(*offered) < (long)(reply->end - at))
        return 0;

    long result = add_window(mount, (struct window){.inode = file->inode,
                                                    .start = at,
                                                    .end = reply->end,
                                                    .has_had_writer = writes,
                                                    .holder = view->handle->owner,
                                                    .pmo = *offered});
    if (result == 0)
        *offered = -1;
    return result;
}

long fs_serve_window(struct ipc_request *call, const struct fs_handle *request,
                     struct fs_range *reply)
{
    struct mount *mount = handle_enter(request->handle);
    const struct view *view = *link_to(mount, handle_find(mount, call->badge, request->handle));
    cap_t offered = ipc_get_msg_cap(badge_endpoint(call->badge), 0);
    long result = offered == -EMFILE ? -EMFILE : -EBADF;

    if (view && result == -EBADF)
        result = find_window(mount, view, (uint64_t)request->value, &offered, reply);
    if (offered >= 0)
        usys_cap_close(offered);
    return mount_leave(mount, result);
}

long fs_serve_write_back(struct ipc_request *call, const struct fs_range *request,
                         struct ipc_none *reply __unused)
{
    struct mount *mount = handle_enter(request->handle);
    const struct handle *handle = handle_find(mount, call->badge, request->handle);
    long result = handle
                      ? write_back_range(mount, handle->file->inode, request->start, request->end)
                      : -EBADF;

    return mount_leave(mount, result == 0 && request->syncs ? volume_sync(mount->volume) : result);
}
