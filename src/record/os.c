/* Linux. */
#include "record/os.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 32)
#define HAS_GLIBC_2_32 1
#endif

/* From <linux/futex.h>, which not every C library brings. */
#define FUTEX_WAIT_PRIVATE 128
#define FUTEX_WAKE_PRIVATE 129

#define BLANK_FLAGS (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)
#define SECOND UINT64_C(1000000000)

static bool memory_was_refused;
static bool stuck_with_old_trace;

static uint64_t nanoseconds_of(struct timespec time) {
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

static struct timespec span_of(unsigned milliseconds) {
    return (struct timespec){milliseconds / 1000, (long)(milliseconds % 1000) * 1000000};
}

uint64_t tmk_os_nanoseconds(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return nanoseconds_of(now);
}

/* Leaves `text` empty if the file cannot be read. */
static void read_text(const char *path, char *text, size_t size) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t length = descriptor < 0 ? 0 : read(descriptor, text, size - 1);
    text[length > 0 ? length : 0] = 0;
    if (descriptor >= 0) {
        close(descriptor);
    }
}

bool tmk_os_cycles_are_steady(void) {
#if defined(__x86_64__)
    unsigned unused = 0;
    unsigned features = 0;
    if (__get_cpuid(0x80000007, &unused, &unused, &unused, &features) && features & 1u << 8) {
        return true;
    }
    /* Hypervisors often hide that bit from a kernel that has other grounds to trust the counter. */
    char source[16];
    read_text("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
              sizeof source);
    return strcmp(source, "tsc\n") == 0;
#elif defined(__aarch64__)
    return true;
#else
    return false;
#endif
}

uint32_t tmk_os_thread_id(void) { return (uint32_t)syscall(SYS_gettid); }

bool tmk_os_thread_is_gone(uint32_t id) {
    return syscall(SYS_tgkill, getpid(), id, 0) != 0 && errno == ESRCH;
}

/* The link goes with the main thread. Reading it takes no descriptor that the host may expect, and
   unlike "exe" it is not one that qemu-user imitates. */
bool tmk_os_main_thread_runs(void) {
    char first;
    return readlink("/proc/self/cwd", &first, 1) > 0;
}

int tmk_os_start_thread(pthread_t *thread, void *(*function)(void *)) {
    sigset_t all;
    sigfillset(&all);
#ifdef HAS_GLIBC_2_32
    /* The caller stays open to signals, since malloc may make it wait for a stopped thread. */
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    int error = pthread_attr_setsigmask_np(&attributes, &all);
    error = error ? error : pthread_create(thread, &attributes, function, NULL);
    pthread_attr_destroy(&attributes);
#else
    sigset_t before;
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int error = pthread_create(thread, NULL, function, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
#endif
    if (!error) {
        pthread_setname_np(*thread, "tickmark");
    }
    return error;
}

uint64_t tmk_os_process_birth(uint64_t pid) {
    enum { STATE = 3, THREADS = 20, START_TIME = 22 }; /* fields in proc(5) */
    char text[512];
    /* The main thread's own file, as qemu-user's imitation of the process's has no start time. */
    snprintf(text, sizeof text, "/proc/%d/task/%d/stat", (int)pid, (int)pid);
    read_text(text, text, sizeof text);
    const char *field = strrchr(text, ')');
    bool zombie = false;
    for (int number = STATE; field && (field = strchr(field, ' ')); number++) {
        field++;
        if (number == STATE) {
            zombie = *field == 'Z';
        } else if (number == THREADS && zombie && strtoull(field, NULL, 10) <= 1) {
            return 0;
        } else if (number == START_TIME) {
            return strtoull(field, NULL, 10);
        }
    }
    return 0;
}

bool tmk_os_is_after_birth(struct timespec wall_time) {
    const uint64_t birth = tmk_os_process_birth((uint64_t)getpid());
    const uint64_t boot = tmk_os_nanoseconds(CLOCK_REALTIME) - tmk_os_nanoseconds(CLOCK_BOOTTIME);
    const uint64_t unit = SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
    return birth && nanoseconds_of(wall_time) > boot + (birth + 1) * unit;
}

/* An adapter may start before the C library has set the name. */
const char *tmk_os_program_name(void) {
    const char *name = program_invocation_short_name;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number */
    const char *path = (const char *)getauxval(AT_EXECFN);
    if ((name && *name) || !path) {
        return name ? name : "";
    }
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

void tmk_os_program_path(char *path, size_t size) {
    /* Only the first is right under qemu-user, and only the second outlasts the main thread. */
    ssize_t length = readlink("/proc/self/exe", path, size - 1);
    length = length > 0 ? length : readlink("/proc/thread-self/exe", path, size - 1);
    path[length > 0 ? length : 0] = 0;
}

const char *tmk_os_setting(const char *name) {
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

const char *tmk_os_error_text(int error) {
#ifdef HAS_GLIBC_2_32
    const char *text = strerrordesc_np(error); /* strerror takes the locale's lock */
    return text ? text : "Unknown error";
#else
    return strerror(error);
#endif
}

void tmk_os_wait(uint32_t *word, uint32_t value, unsigned milliseconds) {
    const struct timespec span = span_of(milliseconds);
    const long kernel_span[] = {(long)span.tv_sec, span.tv_nsec};
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, kernel_span);
}

void tmk_os_wake(uint32_t *word, int threads) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, threads);
}

void tmk_os_poll(int descriptor, unsigned milliseconds, const sigset_t *blocked) {
    const struct timespec span = span_of(milliseconds);
    ppoll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, &span, blocked);
}

size_t tmk_os_whole_pages(size_t bytes) {
    const size_t page = (size_t)getpagesize();
    return (bytes + page - 1) / page * page;
}

static void note_refusal(void) { __atomic_store_n(&memory_was_refused, true, __ATOMIC_RELAXED); }

static void note_stuck(void) { __atomic_store_n(&stuck_with_old_trace, true, __ATOMIC_RELAXED); }

bool tmk_os_memory_was_refused(void) {
    return __atomic_load_n(&memory_was_refused, __ATOMIC_RELAXED);
}

bool tmk_os_is_stuck_with_old_trace(void) {
    return __atomic_load_n(&stuck_with_old_trace, __ATOMIC_RELAXED);
}

void *tmk_os_reserve(size_t bytes) {
    const int errno_before = errno;
    void *address = mmap(NULL, bytes, PROT_READ | PROT_WRITE, BLANK_FLAGS, -1, 0);
    if (address != MAP_FAILED) {
        madvise(address, bytes, MADV_NOHUGEPAGE); /* one touch must not cost 2 MiB */
    } else {
        note_refusal();
    }
    errno = errno_before;
    return address == MAP_FAILED ? NULL : address;
}

void tmk_os_release(void *address, size_t bytes) {
    const int errno_before = errno;
    munmap(address, bytes);
    errno = errno_before;
}

void tmk_os_after_fork(void (*in_child)(void)) {
    if (pthread_atfork(NULL, NULL, in_child) != 0) {
        note_stuck();
    }
}

void tmk_os_wipe_on_fork(void *address, size_t bytes) { madvise(address, bytes, MADV_WIPEONFORK); }

/* Not through libc, whose mmap a sanitizer takes for a write that races with the memory's user. */
static int replace(void *address, size_t bytes, long flags, long descriptor, uint64_t offset) {
    const long protection = PROT_READ | PROT_WRITE;
#ifdef SYS_mmap2
    const long result = syscall(SYS_mmap2, address, bytes, protection, flags | MAP_FIXED,
                                descriptor, (long)(offset / 4096));
#else
    const long result =
        syscall(SYS_mmap, address, bytes, protection, flags | MAP_FIXED, descriptor, offset);
#endif
    return result == -1 ? errno : 0;
}

bool tmk_os_blank(void *address, size_t bytes) {
    const int errno_before = errno;
    const int error = replace(address, bytes, BLANK_FLAGS, -1, 0);
    if (error) {
        note_stuck();
    }
    madvise(address, bytes, MADV_NOHUGEPAGE);
    errno = errno_before;
    return !error;
}

int tmk_os_map_file(void *address, size_t bytes, int descriptor, uint64_t offset) {
    const int error = replace(address, bytes, MAP_SHARED, descriptor, offset);
    /* The failure may have left nothing mapped there, and then what the memory held is gone. */
    if (error && msync(address, bytes, MS_ASYNC) != 0) {
        note_refusal();
        tmk_os_blank(address, bytes);
    }
    return error;
}
