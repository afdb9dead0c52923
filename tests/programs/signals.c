/* Handlers that emit, that stop threads, and that never return. */
#include "scenario.h"

#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

TMK_EVENT(note, notes, "Text", (str, text))
TMK_EVENT(landed, notes, "A jump has landed", (u64, value))
TMK_EVENT(swept, notes, "Work of the collector", (u64, value))
TMK_COUNTER(ticks, "A counter")

static void handle(int signal_number, void (*handler)(int)) {
    CHECK(sigaction(signal_number, &(struct sigaction){.sa_handler = handler}, NULL) == 0);
}

static void set_timer(long microseconds) {
    const struct timeval period = {0, microseconds};
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL) == 0);
}

static atomic_ullong alarms;

static void emit_on_alarm(int signal_number) {
    (void)signal_number;
    emit_step(1, alarms++);
    TMK_EMIT(note, "from the handler");
    TMK_TICK(ticks);
}

/* Nearly every signal lands inside an emit. */
SCENARIO(alarmed) {
    start();
    handle(SIGALRM, emit_on_alarm);
    set_timer(100);
    uint64_t number = 0;
    for (; alarms < 100 && number < 80000; number++) {
        emit_step(0, number);
        TMK_TICK(ticks);
    }
    while (alarms < 100) {
        usleep(100);
    }
    set_timer(0);
    handle(SIGALRM, SIG_IGN);
    tell("emitted", number);
    tell("alarms", alarms);
}

static void use_every_call(uint32_t source, uint64_t number) {
    const char text[] = {'a' + number % 26, 'a' + number / 26 % 26, 'a' + number / 676 % 26, 0};
    CHECK(tmk_intern(text) == tmk_intern(text));
    tmk_label(text, text);
    tmk_thread_name(text);
    tmk_mark(text);
    tmk_kind_set("steps");
    tmk_resume();
    TMK_TICK(ticks);
    tmk_collection_record(&(struct tmk_collection)TMK_COLLECTION_INIT);
    emit_step(source, number);
}

static void use_every_call_on_alarm(int signal_number) {
    (void)signal_number;
    if (alarms < 300) {
        use_every_call(1, alarms++);
    }
}

SCENARIO(reentering) {
    start();
    handle(SIGALRM, use_every_call_on_alarm);
    set_timer(100);
    uint64_t number = 0;
    for (; alarms < 300; number++) {
        use_every_call(0, number);
    }
    set_timer(0);
    tell("rounds", number);
    tell("alarms", alarms);
}

static sigjmp_buf escape;
static atomic_bool armed;

static void jump_out(int signal_number) {
    (void)signal_number;
    if (atomic_exchange(&armed, false)) {
        siglongjmp(escape, 1);
    }
}

/* After each jump, one event that nothing interrupts. */
SCENARIO(jumping) {
    static uint64_t jumps;
    start();
    handle(SIGALRM, jump_out);
    set_timer(25);
    if (sigsetjmp(escape, 1)) {
        TMK_EMIT(landed, jumps++);
    }
    if (jumps < 1000) {
        armed = true;
        for (;;) {
            TMK_EMIT(note, "copied by the library");
            emit_step(1, jumps);
        }
    }
    set_timer(0);
}

enum { MUTATORS = 3 };
static sem_t stopped;
static atomic_bool finished;
static atomic_uint epoch, mutators_ready;
static atomic_ullong allowance;

static void wake(int signal_number) { (void)signal_number; }

/* As the Boehm collector does it. SIGUSR2 is blocked in every thread until sigsuspend. */
static void stand_still(int signal_number) {
    (void)signal_number;
    const int saved = errno;
    const unsigned stopped_in = epoch;
    sigset_t mask;
    sigfillset(&mask);
    sigdelset(&mask, SIGUSR2);
    sem_post(&stopped);
    while (epoch == stopped_in) {
        sigsuspend(&mask);
    }
    errno = saved;
}

static void mutate(uint32_t source) {
    uint64_t number = 0;
    mutators_ready++;
    while (!finished) {
        if (number < allowance) {
            emit_step(source, number++);
            if (number % 50 == 0) {
                tmk_label(&number, "a mutator's stack");
                tmk_intern(number % 100 ? "odd" : "even");
            }
        } else {
            usleep(50);
        }
    }
    char name[] = {(char)('0' + source), 0};
    tell(name, number);
}

/* While the mutators stand still, the collector fills more buffers than there can be spare. */
SCENARIO(stopping_the_world) {
    struct worker workers[MUTATORS];
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, SIGUSR2);
    pthread_sigmask(SIG_BLOCK, &mask, NULL);
    sem_init(&stopped, 0, 0);
    handle(SIGUSR1, stand_still);
    handle(SIGUSR2, wake);
    start();
    start_workers(workers, MUTATORS, 1, mutate);
    while (mutators_ready < MUTATORS) {
        usleep(50);
    }
    for (uint64_t cycle = 0; cycle < 20; cycle++) {
        allowance += 20000;
        usleep(100 + 20 * (unsigned)cycle);
        for (int index = 0; index < MUTATORS; index++) {
            pthread_kill(workers[index].thread, SIGUSR1);
        }
        for (int index = 0; index < MUTATORS; index++) {
            sem_wait(&stopped);
        }
        for (uint64_t number = 0; number < 50000; number++) {
            TMK_EMIT(swept, number);
        }
        tmk_label(&cycle, "the collector's stack");
        tmk_intern("world stopped");
        tmk_collection_record(&(struct tmk_collection)TMK_COLLECTION_INIT);
        epoch++;
        for (int index = 0; index < MUTATORS; index++) {
            pthread_kill(workers[index].thread, SIGUSR2);
        }
    }
    finished = true;
    join_workers(workers, MUTATORS);
}

/* A signal that the host blocks in order to wait for it must not go to the writer thread. */
SCENARIO(waiting) {
    sigset_t mask;
    int received;
    start();
    emit_steps(0, 0, 50000);
    sigemptyset(&mask);
    sigaddset(&mask, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &mask, NULL);
    kill(getpid(), SIGTERM);
    usleep(10000);
    CHECK(sigwait(&mask, &received) == 0);
}

MAIN(NAMED(alarmed), NAMED(reentering), NAMED(jumping), NAMED(stopping_the_world), NAMED(waiting))
