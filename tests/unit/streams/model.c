/*
 * Random conversations, checked against what a stream promises: the bytes that arrive are the bytes
 * that were sent, a clean end comes only after all of them, and unless somebody breaks the
 * connection nothing fails and nothing stalls. STREAM_SEEDS=FIRST-LAST chooses other seeds.
 */
#include <sys/param.h>

#include <lwip/priv/tcp_priv.h>

#include "cases.h"
#include "client.h"
#include "memory.h"

#define PAIRS_MAX 3
#define EMPTY_SEGMENTS_MAX 1500 /* in a row. Probes and their answers stay far below it. */

enum pace {
    BRISK,
    SLOW,
    STALLING,
    PACE_COUNT
};

enum ending {
    HALF_CLOSE, /* shuts its writing, and reads to the end of the stream */
    CLOSE,      /* closes when it has sent its bytes and has as many as the peer means to send */
    ABANDON,    /* closes at some moment, under the threads that use it */
    RESET,      /* the same, with a reset */
    DIE,        /* the same, after its waits have been cancelled */
};

struct party {
    struct end end;
    struct party *peer;
    size_t to_send;
    struct thread *life;
    struct thread *reader;
    struct thread *writer;
    long read_error;
    long write_error;
    enum ending ending;
    bool saw_end;
    bool has_left;
};

static size_t random_size(void)
{
    static const size_t most[] = {10, 2000, 20000, CALL_BYTES, CALL_BYTES};
    return 1 + random_below(most[random_below(5)]);
}

/* Often a number of whole buffers, or nearly, so that the FIN meets a window that has just shut. */
static size_t random_total(void)
{
    if (random_below(2))
        return random_below(2) ? random_below(300000) : random_below(3);
    return (1 + random_below(3)) * NET_STREAM_BUFFER_BYTES + random_below(3) - 1;
}

static void keep_pace(enum pace pace, bool is_first)
{
    if (pace == SLOW)
        pause_for(random_below(SECONDS(2)));
    else if (pace == STALLING && (is_first || !random_below(10)))
        pause_for(random_below(random_below(8) ? MINUTES(4) : MINUTES(40)));
}

static void write_all(void *argument)
{
    struct party *party = argument;
    enum pace pace = random_below(2) ? BRISK : random_below(PACE_COUNT);
    uint32_t flags = random_below(2) ? SOCKET_DONT_WAIT : 0;
    size_t fixed_size = random_below(8) ? 0 : 100 + random_below(400);

    while (party->end.sent < party->to_send && !party->has_left) {
        keep_pace(fixed_size ? BRISK : pace, !party->end.sent);
        size_t size = fixed_size ? fixed_size : random_size();
        long result = send_pattern(&party->end, MIN(size, party->to_send - party->end.sent), flags);
        if (result == -EAGAIN)
            result = await_events(&party->end, POLLOUT);
        if (result == -ENOBUFS && allocation_failure_odds) {
            pause_for(SECONDS(1));
        } else if (result < 0) {
            party->write_error = result;
            return;
        }
    }
    if (party->ending != CLOSE && !party->has_left)
        party->write_error = shut_writing(&party->end);
}

static void read_all(void *argument)
{
    static const uint32_t flags[] = {0, 0, 0, SOCKET_DONT_WAIT, SOCKET_PEEK, SOCKET_WAIT_ALL};
    struct party *party = argument;
    enum pace pace = random_below(PACE_COUNT);

    while (!party->has_left) {
        size_t left = party->peer->to_send - party->end.received;
        if (party->ending == CLOSE && !left)
            return;
        keep_pace(pace, !party->end.received);
        size_t size = random_size();
        long result =
            receive_pattern(&party->end, left ? MIN(size, left) : size, flags[random_below(6)]);
        party->saw_end = result == 0;
        if (result == -EAGAIN)
            result = await_events(&party->end, POLLIN);
        party->read_error = MIN(result, 0);
        if (result <= 0)
            return;
    }
}

static void leave_early(struct party *party)
{
    pause_for(random_below(random_below(2) ? SECONDS(3) : MINUTES(3)));
    party->has_left = true;
    if (party->ending == DIE) {
        thread_cancel(party->reader);
        thread_cancel(party->writer);
        pause_for(1);
    }
    CHECK_EQ(party->ending == RESET ? reset_end(&party->end) : close_end(&party->end), 0);
}

static void live(void *argument)
{
    struct party *party = argument;

    /* A reset is sent only once. If that is lost, a reader needs this to find out. */
    set_option(&party->end, NET_KEEP_ALIVE, party->peer->ending > CLOSE);
    set_option(&party->end, NET_NO_DELAY, (int64_t)random_below(2));
    party->reader = thread_start(read_all, party);
    party->writer = thread_start(write_all, party);
    if (party->ending > CLOSE)
        leave_early(party);
    thread_join(party->writer, DEADLINE_NEVER);
    thread_join(party->reader, DEADLINE_NEVER);
    if (!party->has_left)
        CHECK_EQ(close_end(&party->end), 0);
}

static void judge(const struct party *party, unsigned seed)
{
    const struct party *peer = party->peer;
    size_t received = party->end.received;

    if (received > peer->end.sent || (party->saw_end && received != peer->end.sent))
        FAIL("seed %u: the stream ended after %zu of %zu bytes", seed, received, peer->end.sent);
    if (party->ending > CLOSE || peer->ending > CLOSE)
        return;
    if (party->read_error || party->write_error || received != peer->to_send)
        FAIL("seed %u: %zu of %zu bytes came; reading gave %ld and writing %ld", seed, received,
             peer->to_send, party->read_error, party->write_error);
}

static void show_state(const struct party *parties, size_t count)
{
    for (const struct party *party = parties; party < parties + count; party++)
        printf("ending %d: sent %zu of %zu, received %zu, errors %ld and %ld\n", party->ending,
               party->end.sent, party->to_send, party->end.received, party->write_error,
               party->read_error);
    for (const struct tcp_pcb *pcb = tcp_active_pcbs; pcb; pcb = pcb->next)
        printf("%u>%u %s: %u in flight, %u owed, windows %u out and %u in, %u retries, probe %u\n",
               pcb->local_port, pcb->remote_port, tcp_debug_state_str(pcb->state),
               pcb->snd_nxt - pcb->lastack, pcb->snd_lbb - pcb->lastack, pcb->snd_wnd, pcb->rcv_wnd,
               pcb->nrtx, pcb->persist_backoff);
}

static void converse(unsigned seed, uint32_t host, void (*spoil)(void))
{
    static struct party parties[2 * PAIRS_MAX];

    random_seed(seed);
    wire_counts = (struct wire_counts){0};
    size_t count = 2 * (1 + random_below(PAIRS_MAX));
    for (size_t i = 0; i < count; i++) {
        parties[i] = (struct party){
            .peer = &parties[i ^ 1],
            .to_send = random_total(),
            .ending = random_below(random_below(3) ? CLOSE + 1 : DIE + 1),
        };
        if (i % 2)
            REQUIRE(connect_ends(host, &parties[i - 1].end, &parties[i].end) == 0);
    }
    if (spoil)
        spoil();
    for (size_t i = 0; i < count; i++)
        parties[i].life = thread_start(live, &parties[i]);

    deadline_t too_late = deadline_after(MINUTES(24 * 60));
    for (size_t i = 0; i < count; i++) {
        while (!thread_join(parties[i].life, deadline_after(MINUTES(1)))) {
            if (clock_now() < too_late && wire_counts.empty_in_a_row < EMPTY_SEGMENTS_MAX)
                continue;
            /* Its threads cannot be ended, so no other case can run. */
            printf("FAIL seed %u: stalled, after %lu empty segments\n", seed,
                   wire_counts.empty_in_a_row);
            show_state(parties, count);
            exit(1);
        }
    }
    for (size_t i = 0; i < count; i++)
        judge(&parties[i], seed);
    if (!wire_faults.boast_percent)
        CHECK_EQ(wire_counts.overruns, 0);
    check_that_all_comes_to_rest();
}

static void run_seeds(uint32_t host, void (*spoil)(void))
{
    const char *chosen = getenv("STREAM_SEEDS");
    char *rest = NULL;
    unsigned first = chosen ? strtoul(chosen, &rest, 10) : 1;
    unsigned last = rest && *rest ? strtoul(rest + 1, NULL, 10) : first + (chosen ? 0 : 59);

    for (unsigned seed = first; seed <= last && !test_state.failed; seed++) {
        converse(seed, host, spoil);
        if (test_state.failed)
            printf("with seed %u:\n", seed);
    }
}

static void spoil_the_wire(void)
{
    wire_faults = (struct wire_faults){
        .lost_percent = random_below(12),
        .repeated_percent = random_below(10),
        .cut_percent = random_below(2) ? random_below(10) : 0,
        .boast_percent = random_below(4) ? 0 : random_below(20),
        .most_delay_ms = random_below(random_below(2) ? 20 : 1500),
    };
}

static void spoil_memory(void)
{
    allocation_failure_odds = 20 + random_below(200);
}

TEST(conversations_on_loopback)
{
    run_seeds(LOOPBACK_HOST, NULL);
}

TEST(conversations_on_loopback_while_frames_are_lost)
{
    run_seeds(LOOPBACK_HOST, spoil_the_wire);
}

TEST(conversations_on_a_sound_wire)
{
    run_seeds(MIRROR_HOST, NULL);
}

TEST(conversations_on_a_wire_that_drops_and_reorders)
{
    run_seeds(MIRROR_HOST, spoil_the_wire);
}

TEST(conversations_on_loopback_while_allocations_fail)
{
    run_seeds(LOOPBACK_HOST, spoil_memory);
}

TEST(conversations_on_a_wire_while_allocations_fail)
{
    run_seeds(MIRROR_HOST, spoil_memory);
}
