/* stacks SCENARIO [ARGUMENT...] allocates from stacks that are hard to unwind. */
#include "dispatch.h"

#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>

#define FUNCTION __attribute__((noinline)) static
#define KEEP(value) __asm__ volatile("" : : "r"(value), "i"(__LINE__) : "memory")
#define ROUNDS 200

FUNCTION void allocate(void) {
    void *block = malloc(24);
    KEEP(block);
    free(block);
}

static unsigned choice(unsigned count) {
    static _Thread_local uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (unsigned)(state >> 33) % count;
}

/* Frames of equal sizes and of changing ones, in random order, so that a frame often stands where
   it stood before under other callers. */
static void wander(int depth);

FUNCTION void left(int depth) {
    wander(depth);
    KEEP(0);
}

FUNCTION void right(int depth) {
    wander(depth);
    KEEP(0);
}

FUNCTION void stretching(int depth) {
    KEEP(alloca(16 * choice(8) + 1));
    wander(depth);
    KEEP(0);
}

/* gcc finds this frame's caller by an expression. */
FUNCTION void realigning(int depth) {
    _Alignas(64) char aligned[64];
    KEEP(aligned);
    KEEP(alloca(choice(64) + 1));
    wander(depth);
    KEEP(0);
}

FUNCTION void wander(int depth) {
    static void (*const ways[])(int) = {left, right, stretching, stretching};
    if (depth < 0)
        return;
    if (depth == 0 || choice(8) == 0)
        allocate();
    for (unsigned turns = depth ? 1 + choice(2) : 0; turns > 0; turns--)
        (choice(64) ? ways[choice(4)] : realigning)(depth - 1);
    KEEP(0);
}

SCENARIO(paths) {
    for (int round = 0; round < 10 * ROUNDS; round++)
        wander(1 + round % 6);
}

/* The inner frames land on the same addresses by either way in, and the words of the way before
   are still intact in the gap that alloca leaves. */
static char *landing;

FUNCTION void land(void) {
    char here;
    KEEP(alloca((size_t)(&here - landing)));
    allocate();
    KEEP(0);
}

FUNCTION void land_from_below(void) {
    char padding[512];
    KEEP(padding);
    land();
    KEEP(0);
}

SCENARIO(gaps) {
    landing = (char *)__builtin_frame_address(0) - 4096;
    for (int round = 0; round < 4 * ROUNDS; round++)
        (round % 2 ? land : land_from_below)();
}

FUNCTION void descend(int depth, void (*at_bottom)(void)) {
    if (depth % 20000 == 1)
        allocate();
    if (depth)
        descend(depth - 1, at_bottom);
    else
        at_bottom();
    KEEP(0);
}

SCENARIO(deep) { descend(100000, allocate); }

static jmp_buf escape;
static void jump(void) { longjmp(escape, 1); }

SCENARIO(jumps) {
    for (volatile int round = 0; round < ROUNDS; round++) {
        if (!setjmp(escape))
            descend(1 + (int)choice(9), jump);
        wander(2);
    }
}

static void *work(void *unused) {
    for (int round = 0; round < ROUNDS; round++)
        wander(3);
    return unused;
}

SCENARIO(threads) {
    for (int round = 0; round < 4; round++) {
        pthread_t pair[2];
        for (int i = 0; i < 2; i++)
            pthread_create(&pair[i], NULL, work, NULL);
        for (int i = 0; i < 2; i++)
            pthread_join(pair[i], NULL);
    }
}

static void *new_stack(size_t bytes) {
    return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static atomic_int handled;

static void handle(int number) {
    allocate();
    if (number == SIGUSR1)
        raise(SIGUSR2);
    handled++;
}

static void raise_one(void) { raise(SIGUSR1); }

SCENARIO(signals) {
    sigaltstack(&(stack_t){.ss_sp = new_stack(1 << 17), .ss_size = 1 << 17}, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < 2; i++) {
            struct sigaction action = {.sa_handler = handle,
                                       .sa_flags = choice(2) ? SA_ONSTACK : 0};
            sigaction(i ? SIGUSR1 : SIGUSR2, &action, NULL);
        }
        descend(1 + (int)choice(4), raise_one);
    }
}

static void nothing(void) { KEEP(strlen(program_invocation_name)); }

/* A timer interrupts prologues, epilogues and the linker's stubs. */
SCENARIO(interruptions) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handle}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    while (handled < 2 * ROUNDS) {
        descend(0, nothing);
        (choice(2) ? stretching : realigning)(-1);
    }
    signal(SIGALRM, SIG_IGN);
}

static ucontext_t scheduler, coroutines[2];
static int running;

static void yield(void) { swapcontext(&coroutines[running], &scheduler); }

static void coroutine(void) {
    descend(2, yield);
    wander(3);
}

SCENARIO(contexts) {
    for (int round = 0; round < ROUNDS; round++) {
        const size_t bytes = (size_t)(16 + choice(16)) << 12;
        char *stacks = new_stack(2 * bytes);
        for (int i = 0; i < 2; i++) {
            getcontext(&coroutines[i]);
            coroutines[i].uc_stack = (stack_t){.ss_sp = stacks + i * bytes, .ss_size = bytes};
            coroutines[i].uc_link = &scheduler;
            makecontext(&coroutines[i], coroutine, 0);
        }
        for (int turn = 0; turn < 4; turn++) {
            running = turn % 2;
            swapcontext(&scheduler, &coroutines[running]);
            allocate();
        }
        munmap(stacks, 2 * bytes);
    }
}

/* The libraries take turns at one address. */
SCENARIO(libraries) {
    for (int round = 0; round < 6; round++) {
        void *library = dlopen(arguments[round % 2], RTLD_NOW);
        (__extension__(void (*)(void)) dlsym(library, "plug_in"))();
        dlclose(library);
    }
}

#ifdef __x86_64__

SCENARIO(generated) {
    /* push %rbp; mov $1, %ebp; call *%rdi; pop %rbp; ret */
    static const unsigned char code[] = {0x55, 0xbd, 1, 0, 0, 0, 0xff, 0xd7, 0x5d, 0xc3};
    void *page = memcpy(new_stack(4096), code, sizeof code);
    mprotect(page, 4096, PROT_READ | PROT_EXEC);
    for (int round = 0; round < ROUNDS; round++) {
        (__extension__(void (*)(void (*)(void))) page)(allocate);
        allocate();
    }
}

/* Each calls its first argument. One keeps its frame in rbx, as the dynamic linker does, and the
   other's table says that its second argument is its frame. */
void call_by_rbx(void (*function)(void));
void call_with_false_frame(void (*function)(void), void *frame);
__asm__(".pushsection .text\n"
        "call_by_rbx: .cfi_startproc\n"
        "push %rbx; .cfi_def_cfa_offset 16; .cfi_offset rbx, -16\n"
        "mov %rsp, %rbx; .cfi_def_cfa_register rbx\n"
        "and $-64, %rsp; call *%rdi; mov %rbx, %rsp\n"
        "pop %rbx; .cfi_def_cfa rsp, 8\n"
        "ret; .cfi_endproc\n"
        "call_with_false_frame: .cfi_startproc\n"
        "push %rbp; mov %rsi, %rbp; .cfi_def_cfa rbp, 16; .cfi_offset rbp, -16\n"
        "call *%rdi\n"
        "false_return: pop %rbp; ret; .cfi_endproc\n"
        ".popsection");
extern char false_return[];

static void allocate_and_save_rbx(void) {
    __asm__ volatile("xor %%ebx, %%ebx" : : : "rbx");
    allocate();
    KEEP(0);
}

SCENARIO(registers) {
    for (int round = 0; round < ROUNDS; round++)
        call_by_rbx(allocate_and_save_rbx);
}

SCENARIO(false_tables) {
    char *pages = new_stack(3 << 12);
    mprotect(pages + 4096, 4096, PROT_NONE);
    munmap(pages + 8192, 4096);
    void *loop[2] = {loop, false_return};
    void *const frames[] = {NULL,         (void *)-16,  (void *)-8, pages + 4084,
                            pages + 4096, pages + 8192, loop};
    for (size_t i = 0; i < sizeof frames / sizeof *frames; i++)
        call_with_false_frame(allocate, frames[i]);
}

#endif

#ifdef __x86_64__
#define X86_64_SCENARIOS NAMED(generated), NAMED(registers), NAMED(false_tables)
#else
#define X86_64_SCENARIOS
#endif

MAIN(NAMED(paths), NAMED(gaps), NAMED(deep), NAMED(jumps), NAMED(threads), NAMED(signals),
     NAMED(interruptions), NAMED(contexts), NAMED(libraries), X86_64_SCENARIOS)
