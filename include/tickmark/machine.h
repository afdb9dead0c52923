/* Ready-made counters for abstract machines, after GHC's ticky-ticky. tickmark.h does not include
   this file. Use those that suit the machine:

       TMK_CLASS_ALLOCATE(machine_thunk, 1, free_variables, 0);
       TMK_TICK(machine_enter_function_direct);
       TMK_OBSERVE(machine_return_new, arity);

   The members of a group exclude each other: count each step in one of them, and their shares are
   those of the whole. */
#ifndef TICKMARK_MACHINE_H
#define TICKMARK_MACHINE_H

#include <tickmark.h>

// clang-format off

/* TMK_OBSERVE the words that a check asks for. One check may cover several objects. */
TMK_TOTAL(machine_heap_check, heap_checks, "Heap checks, and the words asked for")

/* TMK_CLASS_ALLOCATE each object. */
TMK_ALLOCATION_CLASS(machine_function, "Functions")
TMK_ALLOCATION_CLASS(machine_thunk, "Thunks")
TMK_ALLOCATION_CLASS(machine_constructor, "Constructors")
TMK_ALLOCATION_CLASS(machine_tuple, "Tuples")
TMK_ALLOCATION_CLASS(machine_black_hole, "Black holes")
TMK_ALLOCATION_CLASS(machine_partial_application, "Partial applications")
TMK_ALLOCATION_CLASS(machine_thread, "Threads")
TMK_ALLOCATION_CLASS(machine_primitive, "Primitive objects")
TMK_ALLOCATION_CLASS(machine_blocking_queue, "Blocking queues")
TMK_ALLOCATION_CLASS(machine_remote_reference, "Remote references")

/* TMK_TICK each entry. A direct one jumps to code that the compiler knew; one through the node
   finds the code in the closure, as those of the last four kinds always do. */
TMK_COUNTER_IN(machine_enter_function_direct, entries, "Functions, entered directly")
TMK_COUNTER_IN(machine_enter_function_through_node, entries, "Functions, through the node")
TMK_COUNTER_IN(machine_enter_thunk_direct, entries, "Thunks, entered directly")
TMK_COUNTER_IN(machine_enter_thunk_through_node, entries, "Thunks, through the node")
TMK_COUNTER_IN(machine_enter_constructor, entries, "Constructors")
TMK_COUNTER_IN(machine_enter_partial_application, entries, "Partial applications")
TMK_COUNTER_IN(machine_enter_indirection, entries, "Indirections")
TMK_COUNTER_IN(machine_enter_black_hole, entries, "Black holes")

/* TMK_OBSERVE the arity of what is returned. A semi-tagged return is one that the caller made for
   itself, by finding a value already evaluated. */
TMK_HISTOGRAM(machine_return_new, returns, "New objects, by arity", 8, 1)
TMK_HISTOGRAM(machine_return_existing, returns, "Existing objects, by arity", 8, 1)
TMK_HISTOGRAM(machine_return_unboxed, returns, "Unboxed values and tuples, by arity", 8, 1)
TMK_HISTOGRAM(machine_return_semi_tagged, returns, "Values found without entry, by arity", 8, 1)

/* A return of any of those kinds may also go through a vector. */
TMK_HISTOGRAM(machine_return_vectored, vectored_returns, "Returns through a vector, by arity", 8, 1)

/* TMK_TICK each frame that is pushed, and each that the machine finds it can do without. */
TMK_COUNTER_IN(machine_update_frame_pushed, frames, "Update frames pushed")
TMK_COUNTER_IN(machine_update_frame_omitted, frames, "Update frames omitted")
TMK_COUNTER_IN(machine_seq_frame_pushed, frames, "Seq frames pushed")
TMK_COUNTER_IN(machine_seq_frame_omitted, frames, "Seq frames omitted")
TMK_COUNTER_IN(machine_catch_frame_pushed, frames, "Catch frames pushed")
TMK_COUNTER_IN(machine_catch_frame_omitted, frames, "Catch frames omitted")
TMK_COUNTER_IN(machine_cost_centre_frame_pushed, frames, "Cost-centre frames pushed")
TMK_COUNTER_IN(machine_cost_centre_frame_omitted, frames, "Cost-centre frames omitted")

/* TMK_TICK each update of a thunk twice: by how it is made, and by where the thunk is. */
TMK_COUNTER_IN(machine_update_existing, updates, "With a value that already existed")
TMK_COUNTER_IN(machine_update_squeezed, updates, "Merged with the update next to it")
TMK_COUNTER_IN(machine_update_new, updates, "With a new object")
TMK_COUNTER_IN(machine_update_in_place, updates, "With the value written over the thunk")
TMK_COUNTER_IN(machine_update_young, updated_generations, "Of a thunk in the young generation")
TMK_COUNTER_IN(machine_update_old, updated_generations, "Of a thunk in an old generation")

/* For the collector. TMK_TICK each selector thunk that it meets. */
TMK_COUNTER_IN(machine_selector_evaluated, selectors, "Replaced by the field that they select")
TMK_COUNTER_IN(machine_selector_abandoned, selectors, "Copied as they were")

/* TMK_TICK each old object that is left pointing to a younger one. */
TMK_COUNTER_IN(machine_promotion_failed, promotions, "Old objects left pointing to young ones")

/* TMK_OBSERVE the words that each collection copies. */
TMK_TOTAL(machine_words_copied, copying, "Collections, and the words that they copied")

// clang-format on

#endif
