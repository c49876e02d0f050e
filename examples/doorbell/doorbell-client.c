#include <pthread.h>

#include "doorbell.h"

#define RINGS 3

static cap_t bell;

static void *answer(void *unused __unused)
{
    for (int i = 1; i <= RINGS; i++) {
        MUST(usys_notification_wait(bell, DEADLINE_NEVER));
        printf("ring %d\n", i);
    }
    return NULL;
}

int main(void)
{
    ipc_struct_t server;
    pthread_t listener;

    MUST(service_connect(&server, "doorbell", 0));
    bell = (cap_t)MUST(usys_notification_create());
    MUST(ipc_set_msg_cap(server.endpoint, 0, bell, RIGHT_WRITE)); /* it may notify, but not wait */
    MUST(doorbell_call_subscribe(&server, NULL, NULL, NULL));

    MUST(-pthread_create(&listener, NULL, answer, NULL));
    for (int i = 0; i < RINGS; i++)
        MUST(doorbell_call_ring(&server, NULL, NULL, NULL));
    return pthread_join(listener, NULL);
}
