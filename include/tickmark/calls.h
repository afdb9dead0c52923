/* The call tree: a runtime reports its calls, and tickmark keeps an exact count for each path.
   Their kind is `call`. After it has been off, or recording paused, every stack starts again at the
   root. None of this is for a signal handler that may interrupt it. */
#ifndef TICKMARK_CALLS_H
#define TICKMARK_CALLS_H

#include <tickmark/detail/tree.h>

/* A call from the place `point` to the function `callee`, direct or indirect. A recursive call is
   counted, and then goes on in the node of the call that it repeats.

   A `callee` of 0 reports a frame that was found by walking a stack: its function is that of the
   next point, and it counts as no call. */
#define TMK_CALL(point, callee)                                                                    \
    TMK_WHEN_ON_(1, tmk_site_tmk_calls, tmk_call_(tmk_state_, point, callee, 1))

/* The same, in place of the running function: one TMK_RETURN ends both. */
#define TMK_TAIL_CALL(point, callee)                                                               \
    TMK_WHEN_ON_(1, tmk_site_tmk_calls, tmk_call_(tmk_state_, point, callee, 0))

#define TMK_RETURN() TMK_WHEN_ON_(1, tmk_site_tmk_calls, tmk_return_())

TMK_BEGIN_C_

/* For exceptions: take the depth where a handler is set up, and unwind to it when it catches. While
   calls are recorded, each adds 1 to it. */
typedef uint64_t tmk_depth;
TMK_API_ tmk_depth tmk_call_depth(void);
TMK_API_ void tmk_call_unwind(tmk_depth depth);

/* A stack of calls apart from a thread's own. It starts at the root of the tree. */
struct tmk_coroutine;

/* Returns NULL if memory has run out. Works before tmk_start too. */
TMK_API_ struct tmk_coroutine *tmk_coroutine_new(void);
/* Calls now go to `coroutine`, or to the thread's own stack if that is NULL. Resuming one on
   another thread than before takes time in proportion to its depth. */
TMK_API_ void tmk_coroutine_switch(struct tmk_coroutine *coroutine);
TMK_API_ void tmk_coroutine_free(struct tmk_coroutine *coroutine);

TMK_SITE_(tmk_site_tmk_calls, "calls", "calls\tcall_tree\tcall\nCalls by path")

TMK_END_C_

#if TMK_LEVEL == 0
#define tmk_call_depth() TMK_NEVER_VALUE_(tmk_depth, tmk_call_depth())
#define tmk_call_unwind(depth) TMK_NEVER_(tmk_call_unwind(depth))
#define tmk_coroutine_new() TMK_NEVER_VALUE_(struct tmk_coroutine *, tmk_coroutine_new())
#define tmk_coroutine_switch(coroutine) TMK_NEVER_(tmk_coroutine_switch(coroutine))
#define tmk_coroutine_free(coroutine) TMK_NEVER_(tmk_coroutine_free(coroutine))
#endif

#endif
