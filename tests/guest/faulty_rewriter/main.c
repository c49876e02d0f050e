/* Stands in for /lib/rewriter, and goes wrong in the way that "fault=" in the program's file names.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <chcore/slot.h>
#include <chcore/syscall.h>

#include "../../../servers/rewriter/answer.h"

#define MARKER "fault="

static const char *fault_in(const char *file, size_t size)
{
    for (size_t at = 0; at + sizeof(MARKER) < size; at++)
        if (memcmp(file + at, MARKER, strlen(MARKER)) == 0)
            return file + at + strlen(MARKER);
    return "";
}

static _Noreturn void spin(void)
{
    for (;;)
        __asm__ volatile("pause");
}

/* The heap ends, but a thread also has room for thread-local variables. */
static _Noreturn void take_memory(void)
{
    while (malloc(PAGE_BYTES))
        __asm__ volatile("" : : : "memory");
    for (size_t below = PAGE_BYTES; below <= AREA_TLS_BYTES; below += PAGE_BYTES)
        *(volatile char *)(thread_area() + AREA_THREAD_POINTER - below) = 1;
    spin();
}

static bool has_no_calls(void)
{
    struct map_request request = {.size = PAGE_BYTES, .pmo = PMO_ANONYMOUS, .flags = VM_READ};

    return usys_vmspace_map(CAP_SELF_VMSPACE, &request) == -EPERM &&
           usys_pmo_create(PAGE_BYTES) == -EPERM && usys_log("x", 1) == -EPERM &&
           usys_sleep(DEADLINE_NOW) == -EPERM && usys_cap_group_kill(CAP_FIRST_GIVEN, 0) == -EBADF;
}

int main(void)
{
    struct rewriter_desk *desk = (void *)(slot_base() + REWRITER_DESK);
    const uint8_t *file = (const void *)(slot_base() + REWRITER_FILE);
    const char *fault = fault_in((const char *)file, desk->file_bytes);

    if (!strcmp(fault, "crash"))
        __builtin_trap();
    if (!strcmp(fault, "spin"))
        spin();
    if (!strcmp(fault, "greed"))
        take_memory();
    answer_write(desk, file);
    if (!strcmp(fault, "calls") && has_no_calls())
        strcpy(desk->obstacle.reason, "no calls\033[2J");
    if (!strcmp(fault, "dirty"))
        memcpy(desk->trampolines, "\x0f\x01\xef", 3);
    if (!strcmp(fault, "data"))
        desk->pages[0].notes.page = SLOT_IMAGE;
    if (!strcmp(fault, "count"))
        desk->page_count = UINT32_MAX;
    if (!strcmp(fault, "notes"))
        desk->pages[0].notes.resume_count = UINT32_MAX;
    if (!strcmp(fault, "wrong"))
        memset(desk->pages[0].bytes, 0xcc, PAGE_BYTES);
    return 0;
}
