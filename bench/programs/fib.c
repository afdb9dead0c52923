/* Recursive Fibonacci that reports its calls. At TMK_LEVEL 0 it is the plain function, for gprof.

   usage: fib N FOLDER. Prints the nanoseconds that it took, and the result. */
#include "clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <tickmark.h>
#include <unistd.h>

static tmk_place function, first_call, second_call;

/* Every build makes every call: none is inlined, merged with its like, or made a loop. */
__attribute__((noinline)) static uint64_t fib(uint64_t n) {
    __asm__ __volatile__("");
    if (n < 2) {
        return n;
    }
    TMK_CALL(first_call, function);
    const uint64_t first = fib(n - 1);
    TMK_RETURN();
    TMK_CALL(second_call, function);
    const uint64_t second = fib(n - 2);
    TMK_RETURN();
    __asm__ __volatile__("");
    return first + second;
}

/* gprof's library writes gmon.out to the working folder, so that is the second argument. */
int main(int count, char **arguments) {
    if (count != 3 || chdir(arguments[2]) != 0 || tmk_start(NULL) != 0) {
        return 2;
    }
    function = tmk_place_in_source("fib", __FILE__, 1);
    first_call = tmk_place_in_source("fib", __FILE__, 2);
    second_call = tmk_place_in_source("fib", __FILE__, 3);
    const uint64_t n = strtoull(arguments[1], NULL, 10);
    const uint64_t start = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    TMK_CALL(0, function);
    const uint64_t result = fib(n);
    TMK_RETURN();
    const uint64_t time = clock_ns(CLOCK_THREAD_CPUTIME_ID) - start;
    printf("%" PRIu64 " %" PRIu64 "\n", time, result);
    return 0;
}
