/* lazy: a small lazy functional language, instrumented with tickmark. See ../README.md. */
#include "compiler.h"
#include "fail.h"
#include "heap.h"
#include "instruments.h"
#include "machine.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_result(value result) {
    if (is_number(result)) {
        printf("%" PRIdPTR "\n", as_number(result));
    } else {
        puts(shapes[as_object(result)->shape].name);
    }
}

static void print_statistics(struct heap_statistics heap) {
    printf("{\"minor_collections\": %zu, \"major_collections\": %zu, \"allocated_bytes\": %zu, "
           "\"copied_bytes\": %zu, \"promoted_bytes\": %zu}\n",
           heap.minor_collections, heap.major_collections, heap.allocated_bytes, heap.copied_bytes,
           heap.promoted_bytes);
}

int main(int count, char **arguments) {
    const bool statistics = count == 4 && strcmp(arguments[3], "--statistics") == 0;
    char *end = NULL;
    errno = 0;
    const intptr_t number = count == 3 || statistics ? strtol(arguments[2], &end, 10) : 0;
    if (!end || end == arguments[2] || *end || errno || as_number(from_number(number)) != number) {
        fputs("usage: lazy PROGRAM NUMBER [--statistics]\n", stderr);
        return 2;
    }
    source_path = arguments[1];
    const int error = tmk_start(NULL);
    if (error) {
        fprintf(stderr, "lazy: not recording: %s\n", strerror(error));
    }

    TMK_BEGIN(compile);
    const struct shape *function = compile_program(syntax_read(source_path));
    TMK_END(compile);

    heap_start(statistics);
    print_result(machine_run(function, from_number(number)));
    if (statistics) {
        print_statistics(heap_statistics());
    }
    return 0;
}
