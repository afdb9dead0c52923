/* What the manual's fragments of C take for granted. tests/test_docs.py supplies the two files. */
#include <setjmp.h>
#include <tickmark.h>

#include "declarations.inc"

static struct object {
    tmk_place place;
    tmk_object_type type;
    tmk_site site;
} only, *object = &only, *instruction = &only, *callee = &only, *class = &only;

static struct tmk_collection collection = TMK_COLLECTION_INIT;
static jmp_buf handler;
static const void *pool;
static uintptr_t base;
static size_t size = 16, bytes = 16, live = 16, fields = 2, captured = 2;
static bool is_promoted;

static void scan_roots(void) {}
static void stop_the_world(void) {}
static void mark(void) {}
static void sweep(void) {}
static void run(struct object *function) {}
static size_t heap_bytes(void) { return 4096; }
static struct object *first(void) { return &only; }
static struct object *next(struct object *before) { return NULL; }
static size_t size_of(struct object *each) { return bytes; }

int main(void) {
    tmk_start(NULL);
    {
#include "statements.inc"
    }
}
