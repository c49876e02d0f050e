/*
 * A connection reads until it holds a request, then writes the reply, and reads no more until that
 * is gone. So pipelined requests are answered in order, and a client that does not read holds only
 * its own two buffers. A small file costs one recv and one send.
 */
#include "client.h"

#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "conditions.h"
#include "reply.h"

#define OUTPUT_BYTES 32768
#define SEGMENT_BYTES 1460 /* what one Ethernet frame carries */
#define LOOKS 4            /* at a reply's progress, in the time allowed for it */
#define LINGER_MS 2000     /* between such looks, once the last reply is out */
#define FINISHED 0

_Static_assert(OUTPUT_BYTES > REPLY_MAX_BYTES, "any head must fit, with room to read a file into");

enum phase {
    READING,
    WRITING,
    LINGERING, /* the last reply is out; see linger() */
};

struct client {
    int fd;
    enum phase phase;
    uint64_t deadline;
    uint64_t patience;

    uint64_t sent;        /* bytes, on this connection */
    uint64_t delivered;   /* of those, as far as the last look showed */
    uint64_t progress_at; /* when either was last seen to grow */

    struct text unparsed; /* within `input` */
    size_t body_left;     /* of the last request, still to be skipped */
    bool keep_alive;
    bool may_send_more; /* even though this reply is the last */

    struct text unsent;    /* within `output` */
    struct site_file file; /* open while file_left is not 0 */
    uint64_t file_left;

    char input[HTTP_MAX_HEAD_BYTES];
    char output[OUTPUT_BYTES];
};

const size_t client_bytes = sizeof(struct client);

void client_start(struct client *client, int fd, uint64_t now, uint64_t patience)
{
    memset(client, 0, offsetof(struct client, input));
    client->fd = fd;
    client->phase = READING;
    client->patience = patience;
    client->deadline = now + patience;
    client->unparsed.at = client->input;
}

void client_stop(struct client *client)
{
    if (client->file_left)
        site_close(&client->file);
    close(client->fd);
}

uint64_t client_deadline(const struct client *client)
{
    return client->deadline;
}

static bool would_block(void)
{
    return errno == EAGAIN || errno == EINTR;
}

/* Adds to the unparsed input. False at the end of the stream, or on an error. */
static bool receive(struct client *client)
{
    size_t held = client->unparsed.length;
    if (held && client->unparsed.at != client->input)
        memmove(client->input, client->unparsed.at, held);
    client->unparsed.at = client->input;

    ssize_t got =
        recv(client->fd, client->input + held, sizeof(client->input) - held, MSG_DONTWAIT);
    if (got <= 0)
        return got < 0 && would_block();
    client->unparsed.length += (size_t)got;
    return true;
}

static void skip_body(struct client *client)
{
    size_t count = client->unparsed.length;
    if (count > client->body_left)
        count = client->body_left;
    client->unparsed = text_after(client->unparsed, count);
    client->body_left -= count;
}

/* Fills the output from the file. False if the file has shrunk: the reply can only be cut off. */
static bool read_file(struct client *client)
{
    size_t room = sizeof(client->output) - client->unsent.length;
    if (room > client->file_left)
        room = client->file_left;

    ssize_t got =
        site_read(&client->file, client->file_left, client->output + client->unsent.length, room);
    if (got <= 0)
        return false;
    client->unsent = (struct text){client->output, client->unsent.length + (size_t)got};
    client->file_left -= (uint64_t)got;
    if (!client->file_left)
        site_close(&client->file);
    return true;
}

__attribute__((noinline)) static enum http_status
judge_conditions(const struct client *client, const struct http_request *request,
                 const struct site_file *file)
{
    const char *after_target = request->target.at + request->target.length;
    const char *end = client->unparsed.at + request->head_bytes;

    return http_judge_conditions((struct text){after_target, (size_t)(end - after_target)},
                                 file->modified, time(NULL));
}

static char *answer_with_file(struct client *client, const struct http_request *request)
{
    struct http_path path;
    struct site_file file;

    enum http_status status = http_decode_path(request->target, &path);
    if (status != HTTP_OK)
        return reply_error(client->output, request, status);
    status = site_open(&path, &file);
    if (status == HTTP_MOVED)
        return reply_redirect(client->output, request, &path);
    if (status != HTTP_OK)
        return reply_error(client->output, request, status);
    status = request->is_conditional ? judge_conditions(client, request, &file) : HTTP_OK;
    if (status != HTTP_OK) {
        site_close(&file);
        return status == HTTP_NOT_MODIFIED ? reply_not_modified(client->output, request)
                                           : reply_error(client->output, request, status);
    }

    client->file = file;
    client->file_left = request->method == HTTP_GET ? file.size : 0;
    if (!client->file_left)
        site_close(&file);
    return reply_file_head(client->output, request, &file);
}

/* Puts the start of the reply in the output. False as read_file. */
static bool begin_reply(struct client *client, const struct http_request *request,
                        enum http_status verdict, uint64_t now)
{
    const char *end = verdict == HTTP_OK ? answer_with_file(client, request)
                                         : reply_error(client->output, request, verdict);

    client->phase = WRITING;
    client->progress_at = now;
    client->unsent = (struct text){client->output, (size_t)(end - client->output)};
    client->unparsed = text_after(client->unparsed, request->head_bytes);
    client->body_left = request->body_bytes;
    client->keep_alive = request->keep_alive;
    client->may_send_more = verdict != HTTP_OK || request->body_bytes || client->unparsed.length;
    return !client->file_left || read_file(client);
}

/* One buffer a turn, so that a large file does not keep others waiting. False on an error. */
static bool transmit(struct client *client, uint64_t now)
{
    if (!client->unsent.length && !read_file(client))
        return false;
    ssize_t sent =
        send(client->fd, client->unsent.at, client->unsent.length, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent < 0)
        return would_block();
    client->unsent = text_after(client->unsent, (size_t)sent);
    client->sent += (uint64_t)sent;
    client->progress_at = now;
    return true;
}

/* Whether the client has yet to take some of what was sent. Notes any progress that it has made. */
static bool is_owed_bytes(struct client *client, uint64_t now)
{
    int owed;

    if (ioctl(client->fd, TIOCOUTQ, &owed) < 0)
        return false;
    if (client->sent - (uint64_t)owed != client->delivered) {
        client->delivered = client->sent - (uint64_t)owed;
        client->progress_at = now;
    }
    return owed != 0;
}

static short await_progress(struct client *client, uint64_t now)
{
    client->deadline = now + (client->phase == WRITING ? client->patience / LOOKS : LINGER_MS);
    return client->phase == WRITING ? POLLOUT : POLLIN;
}

/*
 * Input that reaches a closed socket resets the connection, and with it goes whatever has not been
 * delivered. So the socket stays open, and input is thrown away, until the client closes or has
 * taken everything (RFC 9112, section 9.6).
 */
static short linger(struct client *client, uint64_t now)
{
    if (shutdown(client->fd, SHUT_WR) < 0)
        return FINISHED;
    client->phase = LINGERING;
    return await_progress(client, now);
}

/* A single segment is on its way already, and a client that asked to close has no more to say. */
static short finish(struct client *client, uint64_t now)
{
    return client->may_send_more || client->sent > SEGMENT_BYTES ? linger(client, now) : FINISHED;
}

/* Has close() reset the connection, so that part of a reply is not followed by an orderly end. */
static short cut_off(const struct client *client)
{
    const struct linger at_once = {.l_onoff = 1, .l_linger = 0};

    setsockopt(client->fd, SOL_SOCKET, SO_LINGER, &at_once, sizeof(at_once));
    return FINISHED;
}

/* Answers the requests in hand, for as long as the socket takes the replies whole. */
static short advance(struct client *client, uint64_t now)
{
    for (;;) {
        if (client->phase == READING) {
            struct http_request request;
            skip_body(client);
            if (!client->unparsed.length)
                return POLLIN;
            enum http_status verdict = http_parse_request(client->unparsed, &request);
            if (verdict == HTTP_INCOMPLETE)
                return POLLIN;
            if (!begin_reply(client, &request, verdict, now))
                return cut_off(client);
        }
        if (!transmit(client, now))
            return cut_off(client);
        if (client->unsent.length || client->file_left)
            return await_progress(client, now);
        if (!client->keep_alive)
            return finish(client, now);
        client->phase = READING;
        client->deadline = now + client->patience;
    }
}

short client_step(struct client *client, uint64_t now)
{
    if (client->phase == LINGERING) {
        client->unparsed.length = 0;
        return receive(client) ? POLLIN : FINISHED;
    }
    if (client->phase == READING && !receive(client))
        return FINISHED;
    return advance(client, now);
}

short client_expire(struct client *client, uint64_t now)
{
    bool is_owed = is_owed_bytes(client, now);
    bool has_stalled = now - client->progress_at >= client->patience;

    if (client->phase == WRITING)
        return has_stalled ? cut_off(client) : await_progress(client, now);
    if (client->phase == LINGERING)
        return is_owed && !has_stalled ? await_progress(client, now) : FINISHED;
    if (!client->unparsed.length)
        return is_owed ? linger(client, now) : FINISHED;
    const struct http_request unfinished = {0};
    return begin_reply(client, &unfinished, HTTP_TIMEOUT, now) ? advance(client, now) : FINISHED;
}
