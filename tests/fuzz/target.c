/* The libFuzzer target of one reader, whose test of a file is RECOGNISES. */
#include "harness.h"
#include "mutate.h"

bool RECOGNISES(const void *head, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
    if (!size || size > room || seed % 3) {
        return LLVMFuzzerMutate(bytes, size, room);
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    mutate(bytes, size, random);
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size && RECOGNISES(bytes, size)) {
        harness_run(bytes, size);
    }
    return 0;
}
