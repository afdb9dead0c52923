#include "record/section.h"

#include <errno.h>
#include <unistd.h>

enum { FREE, HELD, CONTENDED };

static uint32_t lock;

/* The process that the recorder's state belongs to. A fork wipes it, even one that runs no
 * handlers. */
static pid_t unwiped_owner = -1;
static pid_t *owner = &unwiped_owner;

void tmk_lock(void) {
    /* The holder is running and seldom holds it long, so trying again beats sleeping. */
    for (int attempt = 0; attempt < 2000; attempt++) {
        uint32_t expected = FREE;
        if (__atomic_load_n(&lock, __ATOMIC_RELAXED) == FREE &&
            __atomic_compare_exchange_n(&lock, &expected, HELD, false, __ATOMIC_ACQUIRE,
                                        __ATOMIC_RELAXED)) {
            return;
        }
    }
    while (__atomic_exchange_n(&lock, CONTENDED, __ATOMIC_ACQUIRE) != FREE) {
        tmk_os_wait(&lock, CONTENDED, 100);
    }
}

void tmk_unlock(void) {
    if (__atomic_exchange_n(&lock, FREE, __ATOMIC_RELEASE) == CONTENDED) {
        tmk_os_wake(&lock, 1);
    }
}

bool tmk_enter(struct section *section) {
    if (tmk_self.section) {
        return false;
    }
    /* The system kills a process whose own fault finds the signal blocked. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t index = 0; index < sizeof faults / sizeof *faults; index++) {
        sigdelset(&blocked, faults[index]);
    }
    section->errno_before = errno;
    section->work_began_ns = 0;
    pthread_sigmask(SIG_BLOCK, &blocked, &section->blocked_before);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &section->cancellation_before);
    tmk_self.section = section;
    if (!*owner) {
        *owner = getpid();
        lock = HELD;
        tmk_session_forked();
    } else {
        tmk_lock();
    }
    return true;
}

void tmk_leave(struct section *section) {
    tmk_unlock();
    tmk_self.section = NULL;
    pthread_setcancelstate(section->cancellation_before, NULL);
    errno = section->errno_before;
    pthread_sigmask(SIG_SETMASK, &section->blocked_before, NULL);
}

void tmk_section_works(void) {
    if (!tmk_self.section->work_began_ns) {
        tmk_self.section->work_began_ns = tmk_os_nanoseconds(CLOCK_MONOTONIC);
    }
}

void tmk_section_poll(int descriptor, unsigned milliseconds) {
    tmk_os_poll(descriptor, milliseconds, &tmk_self.section->blocked_before);
}

/* There is no handler before the fork, which would have to wait for other threads. What the child
   keeps is whole at every instruction instead. */
static void after_fork(void) {
    if (*owner != getpid()) {
        *owner = 0;
    }
    struct section section;
    if (tmk_enter(&section)) {
        tmk_leave(&section);
    }
}

__attribute__((constructor(101))) static void watch_for_forks(void) {
    const int errno_before = errno;
    pid_t *wiped = tmk_os_reserve(sizeof *wiped);
    if (wiped) {
        tmk_os_wipe_on_fork(wiped, sizeof *wiped);
        *wiped = getpid();
        owner = wiped;
    }
    tmk_os_after_fork(after_fork);
    errno = errno_before;
}
