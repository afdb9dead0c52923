/* Allocation sites, and what the collector finds alive from each. Their kind is `heap`. None of
   this but tmk_snapshot_request is for a signal handler that may interrupt it. */
#ifndef TICKMARK_HEAP_H
#define TICKMARK_HEAP_H

#include <tickmark/detail/tree.h>

TMK_BEGIN_C_

/* An allocation point at the end of one path of calls. It fits in TMK_SITE_BITS bits of an object's
   header, and stays valid for the life of the process and its forks. 0 stands for an object that
   was allocated while nothing was recorded. */
typedef uint32_t tmk_site;
#define TMK_SITE_BITS 26

/* Equal names give equal types, which last as places do. 0 is no type. */
typedef uint32_t tmk_object_type;
TMK_API_ tmk_object_type tmk_object_type_named(const char *name);

/* Counts one block of `bytes` at the place `point` of the running function, and gives its site. */
#define TMK_SITE_ALLOCATE(point, type, bytes)                                                      \
    __extension__({                                                                                \
        tmk_site tmk_result_ = 0;                                                                  \
        TMK_WHEN_ON_(1, tmk_site_tmk_heap,                                                         \
                     tmk_result_ = tmk_allocate_at_(tmk_state_, point, type, bytes));              \
        tmk_result_;                                                                               \
    })

/* The same, for hosts that remember sites: counts one more block at `site`, whatever the calls are
   now. TMK_SITE_ALLOCATE must have given that site to this thread. */
#define TMK_SITE_REPEAT(site, bytes)                                                               \
    __extension__({                                                                                \
        tmk_site tmk_result_ = 0;                                                                  \
        TMK_WHEN_ON_(1, tmk_site_tmk_heap, tmk_result_ = tmk_repeat_(site, bytes));                \
        tmk_result_;                                                                               \
    })

/* Notes that an object survives the collection under way, and whether it is promoted. The notes are
   recorded by the same thread's tmk_collection_record. Other threads that help with a collection
   call tmk_survivors_flush before that. */
#define TMK_SURVIVED(site, bytes, promoted)                                                        \
    TMK_WHEN_ON_(1, tmk_site_tmk_heap, tmk_survived_(site, bytes, promoted))
TMK_API_ void tmk_survivors_flush(void);

/* Ask this wherever a snapshot could be taken, such as at each full collection. The answer follows
   TICKMARK_SNAPSHOTS: "always", "never", an interval such as "100ms", or by default "auto", an
   interval that grows with the run. It is also true after a request. */
TMK_API_ bool tmk_snapshot_is_due(void);
TMK_API_ void tmk_snapshot_request(void);

/* A snapshot: begin, add every live object from any number of threads, and end when they are all
   done. Only one is open at a time. `label` may be NULL. */
TMK_API_ void tmk_snapshot_begin(const char *label);
#define TMK_SNAPSHOT_ADD(site, bytes) TMK_SNAPSHOT_ADD_MANY(site, bytes, 1)
/* Adds `blocks` objects that take `bytes` in all. */
#define TMK_SNAPSHOT_ADD_MANY(site, bytes, blocks)                                                 \
    TMK_WHEN_ON_(1, tmk_site_tmk_heap, tmk_snapshot_add_(site, bytes, blocks))
TMK_API_ void tmk_snapshot_end(void);

TMK_SITE_(tmk_site_tmk_heap, "heap", "heap\theap_profile\theap\nAllocations by site")

TMK_END_C_

#if TMK_LEVEL == 0
#define tmk_object_type_named(name) TMK_NEVER_VALUE_(tmk_object_type, tmk_object_type_named(name))
#define tmk_survivors_flush() ((void)0)
#define tmk_snapshot_is_due() TMK_NEVER_VALUE_(bool, tmk_snapshot_is_due())
#define tmk_snapshot_request() ((void)0)
#define tmk_snapshot_begin(label) TMK_NEVER_(tmk_snapshot_begin(label))
#define tmk_snapshot_end() ((void)0)
#endif

#endif
