#include <chcore/service.h>

#include <string.h>

#include <chcore/start.h>

#include "base/fork.h"
#include "ipc/procmgr.h"

struct service procmgr_service = SERVICE(PROCMGR_NAME, 0);

static bool copy_text(char *field, size_t size, const char *text)
{
    return text && strlcpy(field, text, size) < size;
}

long service_register(const char *name, ipc_handler *handler, uint32_t flags, const char *clients)
{
    /* The kernel takes a handler once, but a refused name may be followed by another try. */
    static ipc_handler *registered ZEROED_BY_FORK;
    struct procmgr_register request = {.keeps_authority = (flags & IPC_KEEP_AUTHORITY) != 0};

    if (!copy_text(request.name, sizeof(request.name), name))
        return -EINVAL;
    if (clients && (!*clients || !copy_text(request.clients, sizeof(request.clients), clients)))
        return -EINVAL;
    if (!registered || registered != handler) {
        /* procmgr takes the authority as it gives the name, so a refusal changes nothing. */
        long result = ipc_register_server(handler, flags | IPC_KEEP_AUTHORITY);
        if (result < 0)
            return result;
        registered = handler;
    }
    return PROCMGR_CALL(register, &request, NULL, NULL);
}

long service_ready(void)
{
    return PROCMGR_CALL(ready, NULL, NULL, NULL);
}

long service_connect(ipc_struct_t *connection, const char *name, uint32_t flags)
{
    struct procmgr_name request = {0};

    if (!copy_text(request.name, sizeof(request.name), name))
        return -ENOENT;
    /* procmgr answers the look-ups, so its own capability is given to every process. */
    if (strcmp(name, PROCMGR_NAME) == 0)
        return is_first_process() ? -EDEADLK : ipc_register_client(connection, CAP_PROCMGR, flags);
    const ipc_struct_t *procmgr = service_get(&procmgr_service);
    if (!procmgr)
        return service_error(&procmgr_service);
    long result = procmgr_call_lookup(procmgr, &request, NULL, NULL);
    if (result < 0)
        return result;
    cap_t server = ipc_get_msg_cap(procmgr->endpoint, 0);
    if (server < 0)
        return server;
    result = ipc_register_client(connection, server, flags);
    usys_cap_close(server);
    return result;
}

long service_await(const char *name)
{
    struct procmgr_name request = {0};

    if (!copy_text(request.name, sizeof(request.name), name))
        return -EINVAL;
    return PROCMGR_CALL(await_name, &request, NULL, NULL);
}

const char *service_strerror(long error)
{
    switch (-error) {
    case ENOENT:
        return "no server has that name";
    case EACCES:
        return "the server does not take this client";
    case ETIMEDOUT:
        return "the server was started but has not registered its name";
    case EEXIST:
        return "another server has that name";
    case EPERM:
        return "/etc/system.conf keeps that name for another program";
    case EBUSY:
        return "this process is a server already";
    case EINVAL:
        return "not a valid server name, handler or list of clients";
    case EOWNERDEAD:
        return "the server has died";
    default:
        return strerror((int)-error);
    }
}
