/*
 * The kernel's scanner, with which the build checks the kernel itself (`chcore scan` runs
 * tools/rewrite). Reads code on standard input, and prints the offset and the
 * name of each forbidden sequence in it.
 */
#include <stdio.h>
#include <string.h>

#include <rewriter/scan.h>

int main(void)
{
    static uint8_t window[1 << 16];
    size_t base = 0;
    size_t size = 0;
    size_t got;

    while ((got = fread(window + size, 1, sizeof(window) - size, stdin)) > 0) {
        enum forbidden kind;

        size += got;
        for (size_t at = 0; (at = scan_find(window, size, at, &kind)) < size; at++)
            printf("%zu %s\n", base + at, scan_name(kind));
        if (size > SCAN_SEAM_BYTES) {
            memmove(window, window + size - SCAN_SEAM_BYTES, SCAN_SEAM_BYTES);
            base += size - SCAN_SEAM_BYTES;
            size = SCAN_SEAM_BYTES;
        }
    }
    if (ferror(stdin) || fflush(stdout) != 0) {
        perror("scan-bytes");
        return 1;
    }
    return 0;
}
