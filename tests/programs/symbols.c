/* Allocates at native places. An argument names more of what to do. It is valid C and C++. */
#include <tickmark.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Its place is the instruction that called it. */
__attribute__((noinline)) static void allocate(unsigned bytes) {
    const tmk_place place = tmk_place_in_code((uintptr_t)__builtin_return_address(0) - 1);
    (void)TMK_SITE_ALLOCATE(place, 0, bytes);
}

static volatile int steps;

__attribute__((always_inline)) static inline void inner(void) {
    allocate(300); /* in inner */
    steps++;
}

__attribute__((always_inline)) static inline void middle(void) {
    inner(); /* in middle */
    steps++;
}

__attribute__((noinline)) static void outer(void) {
    middle(); /* in outer */
    steps++;
}

#ifdef __cplusplus
namespace shop {
template <typename Item> struct shelf {
    __attribute__((noinline)) void fill(Item) {
        [&]() __attribute__((noinline)) {
            allocate(500); /* in lambda */
            steps++;
        }
        ();
        allocate(400); /* in fill */
        steps++;
    }
};
} // namespace shop
#endif

void older_rust(void) __asm__("_ZN4shop5stock17h0123456789abcdefE");
__attribute__((noinline)) void older_rust(void) {
    allocate(200); /* in older_rust */
    steps++;
}

void newer_rust(void) __asm__("_RNvCs1234_4shop4sell");
__attribute__((noinline)) void newer_rust(void) {
    allocate(100); /* in newer_rust */
    steps++;
}

static int compare_from_libc(const void *left, const void *right) {
    (void)TMK_SITE_ALLOCATE(tmk_place_in_code((uintptr_t)__builtin_return_address(0) - 1), 0, 50);
    return *(const char *)left - *(const char *)right;
}

/* The child goes on until its standard input ends. */
static void leave_a_child(void) {
    int ready[2];
    char byte = 0;
    if (pipe(ready) != 0) {
        abort();
    }
    if (fork() == 0) {
        outer();
        close(STDOUT_FILENO);
        close(STDERR_FILENO);
        close(ready[1]);
        exit(read(STDIN_FILENO, &byte, 1) != 0);
    }
    close(ready[1]);
    steps += (int)read(ready[0], &byte, 1);
}

int main(int count, char **arguments) {
    const char *wish = count > 1 ? arguments[1] : "";
    tmk_start(NULL);
    outer();
    older_rust();
    newer_rust();
#ifdef __cplusplus
    shop::shelf<int>().fill(count);
#endif
    if (!strcmp(wish, "libc")) {
        char letters[] = "ba";
        qsort(letters, 2, 1, compare_from_libc);
    } else if (!strcmp(wish, "kill")) {
        raise(SIGKILL);
    } else if (!strcmp(wish, "child")) {
        leave_a_child();
    }
    return 0;
}
