/* Declarations of one name, which differ between the modules' program and its part. */
#pragma once

#include "scenario.h"

TMK_COUNTER(ticks, "The same everywhere")

/* Each pair shares a line, so that only its content tells the two apart. */
#ifdef IN_PART
#define EITHER(program, part) part
#else
#define EITHER(program, part) program
#endif

TMK_EVENT(by_type, twins, "A twin", EITHER((u64, value), (f64, value)))
TMK_EVENT(by_field, twins, "A twin", EITHER((u32, left), (u32, right)))

/* A symbol cannot hold the choices, so these two are told apart by their lines. */
#ifdef IN_PART
TMK_EVENT(by_choice, twins, "A twin", (enum(white, black), value))
#else
TMK_EVENT(by_choice, twins, "A twin", (enum(young, old), value))
#endif

static inline void emit_twins(void) {
    TMK_EMIT(by_type, EITHER(1, 0.5));
    TMK_EMIT(by_field, 2);
    TMK_EMIT(by_choice, 1);
    TMK_TICK(ticks);
}

/* Starts, emits the twins and ten steps of `source`, and stops. */
void part_run(uint32_t source);
