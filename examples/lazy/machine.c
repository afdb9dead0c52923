#include "machine.h"

#include "fail.h"
#include "heap.h"
#include "instruments.h"

/* Each step is inlined into the loop, so that `struct machine` can live in registers. */
#define STEP static inline __attribute__((always_inline))

enum { STACK_LIMIT = 1 << 25, FRAME_LIMIT = 1 << 23, HANDLER_LIMIT = 1 << 16 };

/* Where a call goes back to. A thunk under evaluation stays in the slot below its frame. */
struct frame {
    const struct instruction *next;
    value *base;
    bool updates;
};

struct machine {
    const struct instruction *next;
    value *base; /* slot 0 of the running function */
    value *top;  /* the first free slot */
    struct frame *frame;
};

struct handler {
    struct machine resume;
    tmk_depth depth;
};

/* The pages of these cost nothing until they are used. */
static value stack[STACK_LIMIT];
static struct frame frames[FRAME_LIMIT];
static struct handler handlers[HANDLER_LIMIT];
static size_t handler_count;

STEP void push(struct machine *machine, value any) { *machine->top++ = any; }
STEP value pop(struct machine *machine) { return *--machine->top; }

STEP intptr_t pop_number(struct machine *machine, const struct instruction *at) {
    if (!is_number(machine->top[-1])) {
        fail(at->line, "expected a number");
    }
    return as_number(pop(machine));
}

STEP void push_fields(struct machine *machine, const struct object *object) {
    for (size_t index = 0; index < object->count; index++) {
        push(machine, object->fields[index]);
    }
}

/* Moves the top `count` values down to `to`, and drops those between. */
STEP void slide(struct machine *machine, value *to, int count) {
    for (int index = 0; index < count; index++) {
        to[index] = machine->top[index - count];
    }
    machine->top = to + count;
}

STEP void count_allocation(const struct instruction *at, size_t count) {
    const size_t words = words_for(count);
    TMK_OBSERVE(machine_heap_check, words);
    TMK_ALLOCATION(words * sizeof(value));
    TMK_CODE_ALLOCATE(at->owner, words * sizeof(value));
    if (at->shape->kind == THUNK) {
        TMK_CLASS_ALLOCATE(machine_thunk, 1, count, padding_for(count));
    } else if (at->shape->kind == CONSTRUCTOR) {
        TMK_CLASS_ALLOCATE(machine_constructor, 1, count, padding_for(count));
    } else {
        TMK_CLASS_ALLOCATE(machine_function, 1, count, padding_for(count));
    }
}

STEP void allocate(struct machine *machine, const struct instruction *at) {
    const struct shape *shape = at->shape;
    const size_t count = (size_t)at->operand;
    const size_t words = words_for(count);
    if (young.next + words > young.limit) {
        heap_collect(stack, machine->top);
    }
    struct object *object = (struct object *)young.next;
    young.next += words;
    const tmk_site site = TMK_SITE_ALLOCATE(at->place, shape->type, words * sizeof(value));
    *object = (struct object){shape->kind, .site = site, shape->index, (uint16_t)count};
    machine->top -= count;
    for (size_t index = 0; index < count; index++) {
        object->fields[index] = machine->top[index];
    }
    push(machine, (value)object);
    /* One test stands for all the counters, which are switched together. */
    if (TMK_ENABLED(machine_heap_check)) {
        count_allocation(at, count);
    }
}

STEP void enter(struct machine *machine, const struct shape *shape) {
    TMK_CODE_ENTER(shape->counters);
    machine->next = shape->code;
}

STEP void call(struct machine *machine, const struct instruction *at, const struct shape *shape) {
    if (machine->frame == frames + FRAME_LIMIT ||
        machine->top > stack + STACK_LIMIT - 2 * SLOT_LIMIT) {
        fail(at->line, "the stack is full");
    }
    *machine->frame++ = (struct frame){machine->next, machine->base, shape->kind == THUNK};
    machine->base = machine->top - shape->arity;
    TMK_CALL(at->place, shape->place);
    enter(machine, shape);
}

STEP void tail_call(struct machine *machine, const struct instruction *at,
                    const struct shape *shape) {
    slide(machine, machine->base, shape->arity);
    TMK_TAIL_CALL(at->place, shape->place);
    enter(machine, shape);
}

/* Calls a function that is known only now. */
STEP void apply(struct machine *machine, const struct instruction *at, bool is_tail) {
    const value callee = pop(machine);
    const struct object *function = as_object(callee);
    if (is_number(callee) || function->kind != FUNCTION ||
        shapes[function->shape].arity != at->operand) {
        fail(at->line, "expected a function that takes %d", at->operand);
    }
    TMK_TICK(machine_enter_function_through_node);
    if (is_tail) {
        tail_call(machine, at, &shapes[function->shape]);
    } else {
        call(machine, at, &shapes[function->shape]);
    }
    push_fields(machine, function);
}

/* Overwrites a thunk, so that its work is never done again. */
STEP void update(struct object *thunk, enum kind kind, value result) {
    thunk->kind = kind;
    thunk->fields[0] = result;
    if (space_holds(&young, (value)thunk)) {
        TMK_TICK(machine_update_young);
        return;
    }
    TMK_TICK(machine_update_old);
    if (!is_number(result) && space_holds(&young, result)) {
        heap_remember(thunk);
    }
}

STEP void count_return(value result, bool is_new, bool updates) {
    if (is_number(result)) {
        TMK_OBSERVE(machine_return_unboxed, 1);
    } else if (is_new) {
        TMK_OBSERVE(machine_return_new, as_object(result)->count);
    } else {
        TMK_OBSERVE(machine_return_existing, as_object(result)->count);
    }
    if (updates && is_number(result)) {
        TMK_TICK(machine_update_in_place);
    } else if (updates && is_new) {
        TMK_TICK(machine_update_new);
    } else if (updates) {
        TMK_TICK(machine_update_existing);
    }
}

STEP void leave(struct machine *machine, const struct instruction *at) {
    const value result = pop(machine);
    const struct frame *frame = --machine->frame;
    machine->top = machine->base;
    machine->base = frame->base;
    machine->next = frame->next;
    if (frame->updates) {
        update(as_object(pop(machine)), INDIRECTION, result);
    }
    push(machine, result);
    TMK_RETURN();
    if (TMK_ENABLED(machine_return_new)) {
        count_return(result, at->operand, frame->updates);
    }
}

STEP void push_handler(struct machine *machine, const struct instruction *at) {
    if (handler_count == HANDLER_LIMIT) {
        fail(at->line, "catches nest at most %d deep", HANDLER_LIMIT);
    }
    TMK_TICK(machine_catch_frame_pushed);
    handlers[handler_count] = (struct handler){*machine, tmk_call_depth()};
    handlers[handler_count++].resume.next += at->operand;
}

/* Each thunk that is abandoned on the way to the handler will raise the same again. */
STEP void throw_exception(struct machine *machine, const struct instruction *at, value exception) {
    if (handler_count == 0) {
        fail(at->line, "an exception was not caught");
    }
    const struct handler *handler = &handlers[--handler_count];
    TMK_OBSERVE(frames_unwound, (size_t)(machine->frame - handler->resume.frame));
    while (machine->frame > handler->resume.frame) {
        const struct frame *frame = --machine->frame;
        if (frame->updates) {
            update(as_object(machine->base[-1]), FAILED, exception);
            TMK_TICK(machine_update_existing);
        }
        machine->base = frame->base;
    }
    tmk_call_unwind(handler->depth);
    *machine = handler->resume;
    push(machine, exception);
}

/* Pushes the value of `any`, or starts the thunk that will. To tickmark, that is a call from the
   point that needs the value. */
STEP void force(struct machine *machine, const struct instruction *at, value any) {
    struct object *object = as_object(any);
    if (is_number(any) || object->kind < THUNK) {
        push(machine, any);
    } else if (object->kind == INDIRECTION) {
        TMK_TICK(machine_enter_indirection);
        push(machine, object->fields[0]);
    } else if (object->kind == THUNK) {
        TMK_TICK(machine_enter_thunk_through_node);
        TMK_TICK(machine_update_frame_pushed);
        push(machine, any);
        call(machine, at, &shapes[object->shape]);
        push_fields(machine, object);
        object->kind = BLACK_HOLE;
    } else {
        /* No `let` is recursive, so a thunk never needs itself, and this is no black hole. */
        throw_exception(machine, at, object->fields[0]);
    }
}

STEP void match(struct machine *machine, const struct instruction *at) {
    const value any = machine->top[-1];
    if (!is_number(any) && as_object(any)->shape == at->shape->index) {
        push_fields(machine, as_object(pop(machine)));
    } else {
        machine->next += at->operand;
    }
}

/* Numbers have 63 bits, and wrap around. */
STEP void calculate(struct machine *machine, const struct instruction *at,
                    enum operation operation) {
    const intptr_t right = pop_number(machine, at);
    const intptr_t left = pop_number(machine, at);
    if ((operation == OP_DIVIDE || operation == OP_REMAINDER) && right == 0) {
        fail(at->line, "division by zero");
    }
    push(machine, from_number(operation == OP_ADD         ? left + right
                              : operation == OP_SUBTRACT  ? left - right
                              : operation == OP_MULTIPLY  ? (intptr_t)((value)left * (value)right)
                              : operation == OP_DIVIDE    ? left / right
                              : operation == OP_REMAINDER ? left % right
                              : operation == OP_EQUAL     ? left == right
                                                          : left < right));
}

value machine_run(const struct shape *function, value argument) {
    const struct instruction start[] = {
        {OP_CONSTANT, .constant = argument},
        {OP_CALL, 1, .shape = function},
        {.operation = OP_HALT},
    };
    struct machine registers = {start, stack, stack, frames};
    struct machine *machine = &registers;
    for (;;) {
        const struct instruction *at = machine->next++;
        // clang-format off
        switch (at->operation) {
        case OP_CONSTANT:     push(machine, at->constant); break;
        case OP_LOCAL:        push(machine, machine->base[at->operand]); break;
        case OP_FORCE_LOCAL:  force(machine, at, machine->base[at->operand]); break;
        case OP_ALLOCATE:     allocate(machine, at); break;
        case OP_SLIDE:        slide(machine, machine->top - 1 - at->operand, 1); break;
        case OP_CALL:         TMK_TICK(machine_enter_function_direct);
                              call(machine, at, at->shape); break;
        case OP_TAIL_CALL:    TMK_TICK(machine_enter_function_direct);
                              tail_call(machine, at, at->shape); break;
        case OP_APPLY:        apply(machine, at, false); break;
        case OP_TAIL_APPLY:   apply(machine, at, true); break;
        case OP_RETURN:       leave(machine, at); break;
        case OP_JUMP:         machine->next += at->operand; break;
        case OP_JUMP_IF_ZERO: if (!pop_number(machine, at)) machine->next += at->operand; break;
        case OP_MATCH:        match(machine, at); break;
        case OP_NO_MATCH:     fail(at->line, "no clause matches");
        case OP_CATCH:        push_handler(machine, at); break;
        case OP_END_CATCH:    handler_count--; machine->next += at->operand; break;
        case OP_RAISE:        throw_exception(machine, at, pop(machine)); break;
        case OP_SNAPSHOT:     heap_snapshot(stack, machine->top); break;
        case OP_ADD:          calculate(machine, at, OP_ADD); break;
        case OP_SUBTRACT:     calculate(machine, at, OP_SUBTRACT); break;
        case OP_MULTIPLY:     calculate(machine, at, OP_MULTIPLY); break;
        case OP_DIVIDE:       calculate(machine, at, OP_DIVIDE); break;
        case OP_REMAINDER:    calculate(machine, at, OP_REMAINDER); break;
        case OP_EQUAL:        calculate(machine, at, OP_EQUAL); break;
        case OP_LESS:         calculate(machine, at, OP_LESS); break;
        case OP_HALT:         return pop(machine);
        }
        // clang-format on
    }
}
