/* sendmsg and recvmsg on Unix-domain sockets, with the descriptors that SCM_RIGHTS carries. */
#include <string.h>
#include <sys/param.h>

#include "fd/parts.h"
#include "net/local.h"

#define SEND_FLAGS (MSG_DONTWAIT | MSG_NOSIGNAL | MSG_MORE | MSG_EOR)
#define RECEIVE_FLAGS \
    (MSG_DONTWAIT | MSG_NOSIGNAL | MSG_PEEK | MSG_WAITALL | MSG_TRUNC | MSG_CMSG_CLOEXEC)

/* The files stay open here until the server has taken them. */
struct outgoing {
    size_t count;
    struct file *files[LOCAL_RIGHTS_MAX];
    struct local_right rights[LOCAL_RIGHTS_MAX];
};

static int export_one(struct outgoing *outgoing, int fd)
{
    if (outgoing->count == LOCAL_RIGHTS_MAX)
        return -EINVAL;

    struct file *file = fd_get(fd);
    if (!file)
        return -EBADF;
    struct local_right *right = &outgoing->rights[outgoing->count];
    outgoing->files[outgoing->count++] = file;
    memset(right, 0, sizeof(*right));
    return fd_export(file, &right->description);
}

static int export_all(struct outgoing *outgoing, const struct msghdr *message)
{
    const char *control = message->msg_control;
    struct cmsghdr header;

    if (!control && message->msg_controllen)
        return -EFAULT;
    for (size_t at = 0; at + sizeof(header) <= message->msg_controllen;
         at += CMSG_ALIGN(header.cmsg_len)) {
        memcpy(&header, control + at, sizeof(header));
        if (header.cmsg_len < sizeof(header) || header.cmsg_len > message->msg_controllen - at ||
            header.cmsg_level != SOL_SOCKET || header.cmsg_type != SCM_RIGHTS)
            return -EINVAL;
        for (size_t i = sizeof(header); i + sizeof(int) <= header.cmsg_len; i += sizeof(int)) {
            int fd;
            memcpy(&fd, control + at + i, sizeof(fd));
            int error = export_one(outgoing, fd);
            if (error)
                return error;
        }
    }
    return 0;
}

static ssize_t send_message(const struct pipe_file *socket, const struct msghdr *message, int flags)
{
    ssize_t result = parts_size(message->msg_iov, (long)message->msg_iovlen);
    bool has_address = message->msg_name && message->msg_namelen && socket->type == LOCAL_DATAGRAM;
    struct local_address to;
    struct outgoing outgoing;

    if (flags & ~SEND_FLAGS)
        return -EOPNOTSUPP;
    if (result < 0)
        return message->msg_iovlen > UIO_MAXIOV ? -EMSGSIZE : result;

    struct local_transfer transfer = {message->msg_iov, (size_t)result, flags, outgoing.rights, 0};
    outgoing.count = 0;
    result = has_address ? local_address_find(message->msg_name, message->msg_namelen, &to) : 0;
    if (result == 0)
        result = export_all(&outgoing, message);
    transfer.right_count = outgoing.count;
    if (result == 0)
        result = local_send(socket, &transfer, has_address ? &to : NULL);
    for (size_t i = 0; i < outgoing.count; i++)
        file_put(outgoing.files[i]);
    return result;
}

ssize_t local_sendmsg(int fd, const struct msghdr *message, int flags)
{
    struct pipe_file *socket;

    int error = local_get(fd, &socket);
    if (error)
        return posix_failure(error);
    return local_put(socket, send_message(socket, message, flags));
}

static int install(const struct local_right *right, int flags)
{
    struct file *file = NULL;
    int error = fd_import(&right->description, &file);

    return error ? error : fd_install(file, flags & MSG_CMSG_CLOEXEC);
}

/* Fills in the message's control data. As on Linux, the first that cannot be opened ends it. */
static void import_all(const struct pipe_file *socket, const struct local_right *rights,
                       size_t count, struct msghdr *message, int flags)
{
    char *control = message->msg_control;
    size_t done = 0;

    for (size_t i = 0; i < count; i++) {
        int fd = done == i ? install(&rights[i], flags) : -1;
        struct pipe_request request = {.handle = rights[i].handle};

        if (fd >= 0)
            memcpy(control + CMSG_LEN(done++ * sizeof(fd)), &fd, sizeof(fd));
        if (request.handle != LOCAL_NO_HANDLE)
            (void)PIPE_CALL(socket, close, &request, NULL, NULL);
    }
    if (done)
        memcpy(control, &(struct cmsghdr){CMSG_LEN(done * sizeof(int)), SOL_SOCKET, SCM_RIGHTS},
               sizeof(struct cmsghdr));
    message->msg_controllen =
        done ? MIN(CMSG_SPACE(done * sizeof(int)), message->msg_controllen) : 0;
    message->msg_flags |= done < count ? MSG_CTRUNC : 0;
}

static size_t room_for_rights(const struct msghdr *message)
{
    if (!message->msg_control || message->msg_controllen < CMSG_LEN(0))
        return 0;
    return MIN((message->msg_controllen - CMSG_LEN(0)) / sizeof(int), LOCAL_RIGHTS_MAX);
}

static ssize_t receive_message(const struct pipe_file *socket, struct msghdr *message, int flags)
{
    ssize_t result = parts_size(message->msg_iov, (long)message->msg_iovlen);
    size_t room = room_for_rights(message);
    struct local_right rights[room + 1];
    struct local_received details = {0};

    if (flags & ~RECEIVE_FLAGS)
        return -EOPNOTSUPP;
    if (result < 0)
        return message->msg_iovlen > UIO_MAXIOV ? -EMSGSIZE : result;

    struct local_transfer transfer = {message->msg_iov, (size_t)result, flags, rights, room};
    result = local_receive(socket, &transfer, &details);
    if (result < 0)
        return result;

    bool is_cut = socket->type != LOCAL_STREAM && details.whole_size > result;
    message->msg_flags = (is_cut ? MSG_TRUNC : 0) | (details.lost_rights ? MSG_CTRUNC : 0);
    import_all(socket, rights, details.rights, message, flags);
    if (message->msg_name && details.from.length)
        local_name_export(&details.from, message->msg_name, &message->msg_namelen);
    else
        message->msg_namelen = 0;
    return is_cut && flags & MSG_TRUNC ? details.whole_size : result;
}

ssize_t local_recvmsg(int fd, struct msghdr *message, int flags)
{
    struct pipe_file *socket;

    int error = local_get(fd, &socket);
    if (error)
        return posix_failure(error);
    return local_put(socket, receive_message(socket, message, flags));
}
