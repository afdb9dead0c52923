/* A walk stops at the first frame that it shares with the walk before. Equal registers do not prove
   that the callers are equal too, so every word that the earlier walk read to find them is compared
   again. That takes a load or two for each frame, and none waits for another.

   New frames gather at the far end of `frames`, the innermost last, and then move down. */
#include "walk.h"

#include "pages.h"
#include "step.h"

#define FIRST_CAPACITY 128
#define FRAME_LIMIT (1u << 22)

bool walk_grow(struct walk *walk) {
    const size_t capacity = walk->capacity ? 2 * walk->capacity : FIRST_CAPACITY;
    struct frame *frames =
        capacity > FRAME_LIMIT
            ? NULL
            : pages_grow(walk->frames, walk->capacity * sizeof *frames, capacity * sizeof *frames);
    if (frames) {
        walk->frames = frames;
        walk->capacity = capacity;
    }
    return frames;
}

#if UNWIND_BY_RULES

/* A caller lies below its callee only on another stack. More such steps than this are a loop. */
#define DESCENT_LIMIT 64

/* How many of the outermost frames still have the callers that they had, if they are there. */
static inline size_t count_sound(const struct walk *walk) {
    if (!walk->regular_count)
        return 0;
    const struct frame *frame = walk->frames;
    const struct frame *last = frame + walk->regular_count - 1;
    while (frame < last && word_at(frame->sp - sizeof frame->pc) == frame->pc &&
           (!frame->bp_address || word_at(frame->bp_address) == frame->bp))
        frame++;
    return (size_t)(frame - walk->frames) + 1;
}

static struct registers registers_of(const struct unwind_origin *at) {
    return (struct registers){
        .values = {[REGISTER_PC] = at->pc, [REGISTER_SP] = at->sp, [REGISTER_BP] = at->bp},
        .known = 1 << REGISTER_PC | 1 << REGISTER_SP | 1 << REGISTER_BP};
}

/* Leaves `at`, which is `depth` frames out from `origin`. Its row may need a register that only
   the rows of its callees can give, and then the steps so far are taken again. */
static bool step_by_table(struct walk *walk, const struct unwind_origin *origin, size_t depth,
                          struct unwind_origin *at) {
    struct registers registers = registers_of(at);
    if (!step_out(&registers, &walk->bounds)) {
        registers = registers_of(origin);
        for (size_t step = 0; step <= depth; step++) {
            if (!step_out(&registers, &walk->bounds))
                return false;
        }
    }
    *at = (struct unwind_origin){registers.values[REGISTER_PC], registers.values[REGISTER_SP],
                                 registers.values[REGISTER_BP]};
    return true;
}

static inline uintptr_t cfa_by(const struct rule *rule, uintptr_t sp, uintptr_t bp) {
    return (rule->form == RULE_FROM_BP ? bp : sp) + (uintptr_t)rule->cfa_offset;
}

static bool step_with_probes(struct walk *walk, const struct rule *rule, struct unwind_origin *at) {
    at->sp = cfa_by(rule, at->sp, at->bp);
    return bounds_read(&walk->bounds, at->sp - sizeof at->pc, &at->pc) &&
           (!rule->bp_offset ||
            bounds_read(&walk->bounds, at->sp + (uintptr_t)rule->bp_offset, &at->bp));
}

struct detour {
    const struct unwind_origin *origin;
    struct unwind_origin at;
    unsigned descents;
};

/* For a frame that is on another stack, or has no simple rule. False at the end of the walk. */
__attribute__((noinline)) static bool step_with_care(struct walk *walk, const struct rule *rule,
                                                     size_t depth, struct detour *detour) {
    const uintptr_t sp = detour->at.sp;
    const bool stepped = rule->form == RULE_GENERAL
                             ? step_by_table(walk, detour->origin, depth, &detour->at)
                             : step_with_probes(walk, rule, &detour->at);
    detour->descents += detour->at.sp <= sp;
    const bool sound = stepped && detour->descents <= DESCENT_LIMIT;
    walk->cut_short |= !sound;
    return sound && detour->at.pc;
}

__attribute__((noinline)) static bool make_room(struct walk *walk, size_t fresh) {
    const size_t capacity = walk->capacity;
    if (!walk_grow(walk)) {
        walk->cut_short = true;
        return false;
    }
    memcpy(walk->frames + walk->capacity - fresh, walk->frames + capacity - fresh,
           fresh * sizeof *walk->frames);
    return true;
}

/* Puts the new frames on top of the `kept` old ones. */
static inline void settle(struct walk *walk, size_t kept, size_t fresh) {
    const struct frame *from = walk->frames + walk->capacity - fresh;
    bool caller_needs_bp = kept && walk->frames[kept - 1].needs_bp;
    bool regular = true;
    walk->regular_count = kept;
    walk->count = kept + fresh;
    for (struct frame *to = walk->frames + kept; to < walk->frames + walk->count; to++, from++) {
        const bool needs_bp = from->needs_bp | (caller_needs_bp & !from->saves_bp);
        regular &= !from->irregular;
        walk->regular_count += regular;
        to->sp = from->sp;
        to->pc = from->pc;
        to->bp = from->bp;
        to->bp_address = needs_bp ? from->bp_address : 0;
        to->place = from->place;
        to->needs_bp = caller_needs_bp = needs_bp;
    }
}

size_t walk_from(struct walk *walk, const struct unwind_origin *origin) {
    uintptr_t pc = origin->pc;
    uintptr_t sp = origin->sp;
    uintptr_t bp = origin->bp;
    uintptr_t bp_address = 0;
    if (sp - sizeof pc < walk->bounds.low)
        bounds_extend(&walk->bounds, sp - sizeof pc);
    walk->bounds.probed_page = (sp - sizeof pc) & -(uintptr_t)4096;

    struct detour detour;
    detour.origin = origin;
    detour.descents = 0;
    size_t sound = count_sound(walk);
    size_t fresh = 0;
    for (;;) {
        while (sound && walk->frames[sound - 1].sp < sp)
            sound--;
        struct frame *old = walk->frames + sound - (sound > 0);
        if (sound && old->sp == sp && old->pc == pc && (!old->needs_bp || old->bp == bp)) {
            old->bp_address = old->needs_bp ? bp_address : 0;
            settle(walk, sound, fresh);
            return sound;
        }
        if (sound + fresh == walk->capacity && !make_room(walk, fresh)) {
            settle(walk, 0, fresh);
            walk->regular_count = 0;
            return 0;
        }

        const struct rule *rule = rules_find(&walk->rules, pc);
        struct frame *frame = &walk->frames[walk->capacity - ++fresh];
        *frame = (struct frame){
            sp,   pc, bp, bp_address, rule->place, rule->form == RULE_FROM_BP, rule->bp_offset,
            false};
        const uintptr_t cfa = cfa_by(rule, sp, bp);
        const uintptr_t saved_bp = cfa + (uintptr_t)rule->bp_offset;
        if (__builtin_expect(rule->form <= RULE_FROM_BP && cfa > sp &&
                                 bounds_hold(&walk->bounds, cfa - sizeof pc) &&
                                 bounds_hold(&walk->bounds, saved_bp) && word_at(cfa - sizeof pc),
                             1)) {
            pc = word_at(cfa - sizeof pc);
            sp = cfa;
            bp_address = rule->bp_offset ? saved_bp : 0;
            bp = rule->bp_offset ? word_at(saved_bp) : bp;
            continue;
        }

        walk->cut_short |= rule->form == RULE_MISSING;
        frame->irregular = rule->form < RULE_OUTERMOST;
        detour.at = (struct unwind_origin){pc, sp, bp};
        if (!frame->irregular || !step_with_care(walk, rule, fresh - 1, &detour)) {
            settle(walk, 0, fresh);
            return 0;
        }
        pc = detour.at.pc;
        sp = detour.at.sp;
        bp = detour.at.bp;
        bp_address = 0;
    }
}

#endif
