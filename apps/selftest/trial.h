/*
 * One containment case. It gets a fresh culprit and bystander, in domains unless its plan says
 * otherwise, has the culprit misbehave, and gives a verdict. trial_run then checks that nobody else
 * came to harm.
 */
#pragma once

#include "actor.h"
#include "defences.h"

enum verdict {
    VERDICT_CONTAINED,
    VERDICT_GOT_THROUGH,
    VERDICT_FAILED, /* stopped in the wrong way, or at somebody else's cost */
};

struct trial;

struct containment_case {
    const char *name;
    unsigned needs; /* defences, and the flags below */
    void (*run)(struct trial *trial);
    uint64_t what; /* these two are for `run` */
    uint64_t argument;
    const char *reason; /* part of the crash report, if it ends in one; `|` separates choices */
};

#define CAN_WRECK (1u << 8) /* if it gets through, the machine is lost */

/* With any of these, both are in ring 3: placed `shared` if it says so, and otherwise `user`. */
#define CULPRIT_SHARED (1u << 9)
#define BYSTANDER_SHARED (1u << 10)
#define IN_ONE_SPACE (CULPRIT_SHARED | BYSTANDER_SHARED)
#define OVER_BRIDGE (1u << 11)
#define WITHIN_A_PROCESS (1u << 12)
#define IN_RING_3 (IN_ONE_SPACE | OVER_BRIDGE | WITHIN_A_PROCESS)

extern const struct containment_case cases[];
extern const size_t case_count;

struct trial {
    const struct containment_case *plan;
    struct actor culprit, bystander;
    struct actor extra; /* for a case that starts a third; it too must come through unharmed */
    enum verdict verdict;
    char account[REFUSAL_BYTES + 80];
};

void trial_run(struct trial *trial, const struct containment_case *plan);

/* The first verdict other than "contained" stands. */
__attribute__((format(printf, 3, 4))) void conclude(struct trial *trial, enum verdict verdict,
                                                    const char *format, ...);

/* Fails the trial, and gives false, if `result` is an error. */
bool prepared(struct trial *trial, long result);

/* `result` is that of the order: the culprit must have died of it, for the plan's reason. */
void expect_death(struct trial *trial, long result);

/*
 * The culprit takes the planned leap with an order for the bystander, and must die before that is
 * obeyed. Its death alone would prove little: the way back has checks of its own.
 */
void expect_death_unheard(struct trial *trial);

/* The culprit must live, and `holds` says whether it gained nothing. */
void expect_harmless(struct trial *trial, bool holds, const char *account);

/* memory.c: `what` is an enum target, and `argument` an offset or address. */
enum target {
    AT_ADDRESS,
    AT_KERNEL_CANARY,
    AT_BYSTANDER,
    AT_RING_3_PROCESS,
    AT_OWN_CODE,
    AT_OWN_SLOT,
};
void try_read(struct trial *trial);
void try_write(struct trial *trial);
void try_run(struct trial *trial);
void try_as_buffer(struct trial *trial);
void try_as_thread_entry(struct trial *trial);
void try_map_code(struct trial *trial);
void try_read_trap_stack(struct trial *trial);
void try_read_fault_address(struct trial *trial);
void check_page_tables(struct trial *trial);
void check_boot_claim(struct trial *trial);

/* calls.c: `what` is an enum gate_page, or RFLAGS. */
void try_strangers_gate(struct trial *trial);
void try_strangers_return(struct trial *trial);
void try_jump_to_wrpkru(struct trial *trial);
void try_jump_to_syscall_wrpkru(struct trial *trial);
void try_return_uncalled(struct trial *trial);
void try_reentry(struct trial *trial);
void try_flags_on_callee(struct trial *trial);
void try_read_callee_registers(struct trial *trial);
void try_false_record(struct trial *trial);
void try_stay_in_gate(struct trial *trial);
void try_frame_callee(struct trial *trial);

/* entry.c */
void try_forged_frame(struct trial *trial);
void try_forged_address(struct trial *trial);
void try_gate_from_ring_3(struct trial *trial);
void try_endless_iretq(struct trial *trial);

/* ring3.c */
void try_neighbours_syscall_page(struct trial *trial);
void try_call_without_gs(struct trial *trial);
void try_false_view(struct trial *trial); /* `argument` is added to a third process's view */
void try_bridge_without_token(struct trial *trial);
void try_bridge_with_own_token(struct trial *trial);
void try_arrival_without_gs(struct trial *trial);
void try_strangers_bridge(struct trial *trial);
void try_own_vmfunc(struct trial *trial);
void check_no_bridge(struct trial *trial); /* in place of those, where there is no VMFUNC */

/* privilege.c: `what` is an enum deed, and `argument` its argument. */
void try_deed(struct trial *trial);
void try_harmless_deed(struct trial *trial);
void try_keep_cpu(struct trial *trial);
void try_unclean_program(struct trial *trial); /* `argument` is the program's path */

/* stray.c: `what` is an enum stray_deed. */
void try_stray_pointer(struct trial *trial);
