// Every form of new and delete, exceptions, and running out of memory. It is also a plug-in, and
// with REPLACE it has a new and delete of its own, which the runtime's other forms must reach.
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <new>

#define CHECK(condition) ((condition) ? (void)0 : std::abort())

#ifdef REPLACE
static int own_blocks;

__attribute__((noinline)) void *operator new(std::size_t size) {
    char *block = static_cast<char *>(std::malloc(size + 16));
    if (!block)
        throw std::bad_alloc();
    own_blocks++;
    return block + 16;
}

__attribute__((noinline)) void operator delete(void *block) noexcept {
    own_blocks--;
    std::free(static_cast<char *>(block) - 16);
}
#endif

static void *checked(void *block, std::size_t alignment = 1) {
    asm volatile("" : "+r"(block) : : "memory");
    CHECK(block && reinterpret_cast<std::uintptr_t>(block) % alignment == 0);
    return block;
}

// Twelve blocks of `size`.
static void each_form(std::size_t size) {
    const std::align_val_t unit{256};
    operator delete(checked(operator new(size)));
    operator delete(checked(operator new(size)), size);
    operator delete(checked(operator new(size, std::nothrow)), std::nothrow);
    operator delete(checked(operator new(size, unit), 256), unit);
    operator delete(checked(operator new(size, unit), 256), size, unit);
    operator delete(checked(operator new(size, unit, std::nothrow), 256), unit, std::nothrow);
    operator delete[](checked(operator new[](size)));
    operator delete[](checked(operator new[](size)), size);
    operator delete[](checked(operator new[](size, std::nothrow)), std::nothrow);
    operator delete[](checked(operator new[](size, unit), 256), unit);
    operator delete[](checked(operator new[](size, unit), 256), size, unit);
    operator delete[](checked(operator new[](size, unit, std::nothrow), 256), unit, std::nothrow);
}

struct Allocating {
    ~Allocating() { operator delete(checked(operator new(40))); }
};

struct Failure : std::exception {
    Allocating when_caught;
};

__attribute__((noinline)) static void throw_from(int depth) {
    Allocating on_the_way_out;
    if (depth)
        throw_from(depth - 1);
    else if (checked(&depth))
        throw Failure();
}

static void run_out() {
    static volatile std::size_t too_much = SIZE_MAX / 4;
    static int handled;
    std::set_new_handler([] {
        handled++;
        std::set_new_handler(nullptr);
    });
    try {
        checked(operator new(too_much));
        std::abort();
    } catch (const std::bad_alloc &) {
        CHECK(handled == 1);
    }
    void *volatile block = operator new[](too_much, std::nothrow);
    CHECK(!block);
}

extern "C" void plug_in() {
    run_out();
    each_form(3 << 20);
}

int main(int count, char **arguments) {
    if (count > 1 && std::strcmp(arguments[1], "out") == 0)
        run_out();
    each_form(3 << 20);
    for (int round = 0; round < 100; round++) {
        try {
            throw_from(round % 7);
        } catch (const std::exception &) {
            each_form(600);
        }
    }
#ifdef REPLACE
    CHECK(own_blocks == 0);
#endif
}
