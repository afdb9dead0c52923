/* LTTng-UST, with its probes in the program. The session daemon decides where the trace goes. */
#pragma once

#define _LGPL_SOURCE /* inlines the tracepoints' read-side locking */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "lttng_events.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

struct recorder {};

static inline void recorder_start(const char *path) { (void)path; }
static inline struct recorder recorder_for_thread(void) { return (struct recorder){}; }
static inline void recorder_stop(void) {}

#define RECORD(recorder, ...)                                                                      \
    do {                                                                                           \
        (void)(recorder);                                                                          \
        lttng_ust_tracepoint(heap, __VA_ARGS__);                                                   \
    } while (0)

/* LTTng-UST 2.13 also registers with the machine's own daemon, and has no setting against that.
   A session there would get these events too, and slow them. So only LTTNG_HOME is in reach. */
int connect(int descriptor, __CONST_SOCKADDR_ARG argument, socklen_t length) {
    const struct sockaddr_un *address = argument.__sockaddr_un__;
    const char *home = getenv("LTTNG_HOME");
    if (!home || address->sun_family != AF_UNIX ||
        strncmp(address->sun_path, home, strlen(home)) != 0) {
        errno = ENOENT;
        return -1;
    }
    return (int)syscall(SYS_connect, descriptor, address, length);
}
