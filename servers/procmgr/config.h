/*
 * The parser of /etc/system.conf. It is pure, and also compiles for the host. A line is
 *
 *     PROGRAM  kernel|shared|user[,OPTION...]  [ARGUMENT...]  [# comment]
 *
 * A line with an error is reported and skipped, so that one slip does not stop the system.
 */
#pragma once

#include <uapi/types.h>

#define CONFIG_MAX_ENTRIES 64
#define CONFIG_MAX_ARGUMENTS 32
#define CONFIG_LINE_BYTES 512

#define CONFIG_DEFAULT_RESTARTS 5
#define CONFIG_DEFAULT_BACKOFF_NS 100000000ULL
#define CONFIG_DEFAULT_SPIN_NS 10000000000ULL

struct config_entry {
    unsigned line;
    enum placement placement;
    bool admin;          /* may manage every process */
    bool nowait;         /* start-up does not wait for it to be ready */
    uint16_t pci_vendor; /* of the device that it drives; 0 if none */
    uint16_t pci_device;
    bool pinned;                          /* `placement auto` leaves it where it is */
    uint32_t restart_limit;               /* failures in a row that are followed by a restart */
    uint64_t backoff_ns;                  /* the pause after the second failure */
    uint64_t spin_limit_ns;               /* CPU time in one call without blocking; 0: any */
    char name[PROCESS_NAME_BYTES];        /* the program's file name, unique in the file */
    char *argv[CONFIG_MAX_ARGUMENTS + 2]; /* the program as written, its arguments, NULL */
    char words[CONFIG_LINE_BYTES];        /* what argv points into */
};

struct config {
    size_t count;
    struct config_entry entries[CONFIG_MAX_ENTRIES];
};

typedef void config_error(unsigned line, const char *cause);

void config_parse(struct config *config, const char *text, size_t size, config_error *report);

/* The rule of <chcore/service.h>. */
bool is_valid_name(const char *name);
