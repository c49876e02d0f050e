/* Asks httpd for files, with no time-out. Every byte must be right, even of a cut reply. */
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "chaos.h"

#define MOST_BYTES 16384

struct page {
    const char *name;
    size_t size;
    char bytes[MOST_BYTES];
};

static struct page pages[] = {{.name = "1k.html"}, {.name = "index.html"}, {.name = "style.css"}};

#define PAGE_COUNT (sizeof(pages) / sizeof(*pages))

static void load(struct page *page)
{
    char path[64];

    snprintf(path, sizeof(path), "/www/%s", page->name);
    int fd = open(path, O_RDONLY);
    ssize_t size = read(fd, page->bytes, sizeof(page->bytes));
    if (size <= 0)
        abort();
    page->size = (size_t)size;
    close(fd);
}

/* These give a negated error, or 0 or more. */
static int dial(void)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(80), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM, 0);

    if (fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof(address)) == 0)
        return fd;
    int error = -errno;
    close(fd);
    return error;
}

static int take_reply(enum job job, int fd, const struct page *page)
{
    char reply[2 * MOST_BYTES];

    for (size_t used = 0; used < sizeof(reply) - 1;) {
        ssize_t count = recv(fd, reply + used, sizeof(reply) - 1 - used, 0);
        if (count <= 0)
            return count ? -errno : -ECONNRESET;
        used += (size_t)count;
        reply[used] = '\0';

        const char *body = strstr(reply, "\r\n\r\n");
        if (!body)
            continue;
        body += strlen("\r\n\r\n");
        size_t size = used - (size_t)(body - reply);
        if (strncmp(reply, "HTTP/1.1 200 ", strlen("HTTP/1.1 200 ")) != 0 || size > page->size ||
            memcmp(body, page->bytes, size) != 0)
            break;
        if (size == page->size)
            return 0;
    }
    report_text(job, REPORT_WRONG, "a wrong reply for %s: %.60s", page->name, reply);
    return -EPROTO;
}

static int fetch(enum job job, int fd, const struct page *page)
{
    char request[128];
    int size = snprintf(request, sizeof(request), "GET /%s HTTP/1.1\r\nHost: chaos\r\n%s\r\n",
                        page->name, job == JOB_CLOSE ? "Connection: close\r\n" : "");

    return send(fd, request, size, 0) < 0 ? -errno : take_reply(job, fd, page);
}

void work_on_web(enum job job)
{
    int fd = -1;

    for (size_t i = 0; i < PAGE_COUNT; i++)
        load(&pages[i]);
    for (uint64_t number = 0;; number++) {
        if (fd < 0)
            fd = dial();
        int result = fd < 0 ? fd : fetch(job, fd, &pages[number % PAGE_COUNT]);
        if (result < 0 || job == JOB_CLOSE) {
            close(fd);
            fd = -1;
        }
        if (result == 0) {
            report(job, REPORT_DONE, number);
        } else {
            report_text(job, REPORT_TROUBLE, "HTTP: %s", strerror(-result));
            usys_sleep(deadline_after(2 * MS));
        }
    }
}
