#include "compiler.h"

#include "emitter.h"
#include "fail.h"

#include <errno.h>
#include <stdlib.h>

/* What the code for an expression does with it. The first two add one slot to the frame. */
enum goal {
    DELAY,    /* pushes it, as a thunk if it needs any work */
    EVALUATE, /* pushes its value */
    RETURN,   /* returns its value, by a tail call if it can */
};

static void compile(struct emitter *out, const struct syntax *form, enum goal goal);

static void finish(struct emitter *out, const struct syntax *form, enum goal goal, bool is_new) {
    if (goal == RETURN) {
        emit(out, form, OP_RETURN, is_new);
    }
}

static void expect_arguments(const struct syntax *form, int count) {
    if (form->length - 1 != count) {
        fail(form->line, "%s needs %d after it, and has %d", form->first->word, count,
             form->length - 1);
    }
}

static void compile_each(struct emitter *out, const struct syntax *first, enum goal goal) {
    for (const struct syntax *form = first; form; form = form->next) {
        compile(out, form, goal);
    }
}

/* Compiles `body`, and then drops the variables from slot `depth` on. */
static void compile_scope(struct emitter *out, const struct syntax *body, enum goal goal,
                          int depth) {
    compile(out, body, goal);
    if (goal != RETURN) {
        emit(out, body, OP_SLIDE, out->depth - 1 - depth);
    }
}

static void compile_word(struct emitter *out, const struct syntax *form, enum goal goal) {
    char *end = NULL;
    errno = 0;
    const intptr_t number = strtol(form->word, &end, 10);
    const int slot = find_slot(out, form->word);
    const struct shape *global = shape_find(form->word);
    if (!*end && !errno && as_number(from_number(number)) == number) {
        emit(out, form, OP_CONSTANT, 0)->constant = from_number(number);
    } else if (slot >= 0) {
        emit(out, form, goal == DELAY ? OP_LOCAL : OP_FORCE_LOCAL, slot);
    } else if (global && (global->kind == FUNCTION || global->arity == 0)) {
        emit(out, form, OP_CONSTANT, 0)->constant = global->constant;
    } else {
        fail(form->line, "%s is not a variable, a function, a constant or a number of 63 bits",
             form->word);
    }
    finish(out, form, goal, false);
}

/* A closure captures only the variables that it mentions, since it keeps them alive. Its frame
   holds its parameters and then those. `parameters` is NULL for a thunk. */
static void compile_closure(struct emitter *out, const struct syntax *form,
                            const struct syntax *parameters, const struct syntax *body) {
    const int arity = parameters ? parameters->length : 0;
    struct emitter inner = {
        .shape = shape_new_local(parameters ? FUNCTION : THUNK, out->global, arity, form->line),
        .global = out->global,
    };
    add_slots(&inner, parameters ? parameters->first : NULL);
    for (int slot = out->depth - 1; slot >= 0; slot--) {
        const char *name = out->names[slot];
        if (name && find_slot(&inner, name) < 0 && syntax_mentions(body, name)) {
            emit(out, form, OP_LOCAL, slot);
            set_top_slot(&inner, form, inner.depth, name);
        }
    }
    emit(out, form, OP_ALLOCATE, inner.depth - arity)->shape = inner.shape;
    compile(&inner, body, RETURN);
}

/* (lambda (parameter...) body) */
static void compile_lambda(struct emitter *out, const struct syntax *form, enum goal goal) {
    expect_arguments(form, 2);
    if (syntax_item(form, 1)->word) {
        fail(form->line, "lambda needs a list of parameters");
    }
    compile_closure(out, form, syntax_item(form, 1), syntax_item(form, 2));
    finish(out, form, goal, true);
}

/* (let name expression body), and let!, which evaluates the expression first */
static void compile_let(struct emitter *out, const struct syntax *form, enum goal goal) {
    const int depth = out->depth;
    expect_arguments(form, 3);
    compile(out, syntax_item(form, 2), syntax_is(form->first, "let!") ? EVALUATE : DELAY);
    set_top_slot(out, form, depth, syntax_word(syntax_item(form, 1)));
    compile_scope(out, syntax_item(form, 3), goal, depth);
}

/* (if condition then else) */
static void compile_if(struct emitter *out, const struct syntax *form, enum goal goal) {
    const int depth = out->depth;
    expect_arguments(form, 3);
    compile(out, syntax_item(form, 1), EVALUATE);
    const int otherwise = emit_jump(out, form, OP_JUMP_IF_ZERO, NULL);
    out->depth = depth;
    compile(out, syntax_item(form, 2), goal);
    const int done = emit_jump(out, form, OP_JUMP, NULL);
    land(out, otherwise);
    out->depth = depth;
    compile(out, syntax_item(form, 3), goal);
    land(out, done);
}

/* (case expression (pattern body)...), where a pattern is Constructor or (Constructor name...) */
static void compile_case(struct emitter *out, const struct syntax *form, enum goal goal) {
    const int depth = out->depth;
    int done[form->length];
    int count = 0;
    compile(out, syntax_item(form, 1), EVALUATE);
    for (const struct syntax *clause = syntax_item(form, 2); clause; clause = clause->next) {
        const struct syntax *pattern = syntax_item(clause, 0);
        const struct syntax *name = pattern->word ? pattern : syntax_item(pattern, 0);
        const struct shape *shape = shape_find(syntax_word(name));
        const int fields = pattern->word ? 0 : pattern->length - 1;
        if (!shape || shape->kind != CONSTRUCTOR || shape->arity != fields || clause->length != 2) {
            fail(clause->line, "a clause is a constructor with a name for each field, and a body");
        }
        const int next = emit_jump(out, clause, OP_MATCH, shape);
        out->depth = depth;
        add_slots(out, fields ? name->next : NULL);
        compile_scope(out, pattern->next, goal, depth);
        done[count++] = emit_jump(out, clause, OP_JUMP, NULL);
        land(out, next);
    }
    emit(out, form, OP_NO_MATCH, 0);
    while (count > 0) {
        land(out, done[--count]);
    }
}

/* (catch expression name handler) */
static void compile_catch(struct emitter *out, const struct syntax *form, enum goal goal) {
    const int depth = out->depth;
    expect_arguments(form, 3);
    const int handler = emit_jump(out, form, OP_CATCH, NULL);
    compile(out, syntax_item(form, 1), EVALUATE);
    const int done = emit_jump(out, form, OP_END_CATCH, NULL);
    land(out, handler);
    set_top_slot(out, form, depth, syntax_word(syntax_item(form, 2)));
    compile_scope(out, syntax_item(form, 3), goal, depth);
    land(out, done);
    finish(out, form, goal, false);
}

/* The global that a list starts with, unless a variable hides it. */
static const struct shape *global_head(const struct emitter *out, const struct syntax *form) {
    const char *name = form->first->word;
    return name && find_slot(out, name) < 0 ? shape_find(name) : NULL;
}

/* (function argument...) or (Constructor field...) */
static void compile_application(struct emitter *out, const struct syntax *form, enum goal goal) {
    const struct shape *global = global_head(out, form);
    const int count = form->length - 1;
    compile_each(out, form->first->next, DELAY);
    if (!global) {
        compile(out, form->first, EVALUATE);
        emit(out, form, goal == RETURN ? OP_TAIL_APPLY : OP_APPLY, count);
        return;
    }
    expect_arguments(form, global->arity);
    if (global->kind == FUNCTION) {
        emit(out, form, goal == RETURN ? OP_TAIL_CALL : OP_CALL, count)->shape = global;
    } else {
        emit(out, form, OP_ALLOCATE, count)->shape = global;
        finish(out, form, goal, true);
    }
}

/* A keyword has a function that compiles it, or is one operation on evaluated arguments. */
static const struct keyword {
    const char *word;
    void (*compile)(struct emitter *out, const struct syntax *form, enum goal goal);
    enum operation operation;
    int arity;
} keywords[] = {
    {"lambda", .compile = compile_lambda},
    {"let", .compile = compile_let},
    {"let!", .compile = compile_let},
    {"if", .compile = compile_if},
    {"case", .compile = compile_case},
    {"catch", .compile = compile_catch},
    {"raise", NULL, OP_RAISE, 1},
    {"snapshot", NULL, OP_SNAPSHOT, 1},
    {"+", NULL, OP_ADD, 2},
    {"-", NULL, OP_SUBTRACT, 2},
    {"*", NULL, OP_MULTIPLY, 2},
    {"/", NULL, OP_DIVIDE, 2},
    {"%", NULL, OP_REMAINDER, 2},
    {"=", NULL, OP_EQUAL, 2},
    {"<", NULL, OP_LESS, 2},
    {NULL, .compile = compile_application},
};

static void compile_list(struct emitter *out, const struct syntax *form, enum goal goal) {
    const struct syntax *head = syntax_item(form, 0);
    const struct keyword *keyword = keywords;
    while (keyword->word && !syntax_is(head, keyword->word)) {
        keyword++;
    }
    const struct shape *global = keyword->word ? NULL : global_head(out, form);
    const bool is_value = syntax_is(head, "lambda") || (global && global->kind == CONSTRUCTOR);
    if (goal == DELAY && !is_value) {
        compile_closure(out, form, NULL, form);
    } else if (keyword->compile) {
        keyword->compile(out, form, goal);
    } else {
        expect_arguments(form, keyword->arity);
        compile_each(out, head->next, EVALUATE);
        emit(out, form, keyword->operation, 0);
        finish(out, form, goal, false);
    }
}

static void compile(struct emitter *out, const struct syntax *form, enum goal goal) {
    const int depth = out->depth;
    (form->word ? compile_word : compile_list)(out, form, goal);
    set_top_slot(out, form, depth, NULL);
}

static void declare(enum kind kind, const struct syntax *form) {
    const char *name = syntax_word(form->word ? form : syntax_item(form, 0));
    shape_new_global(kind, name, form->word ? 0 : form->length - 1, form->line);
}

/* (data Constructor (Constructor field...)...) and (define (name parameter...) body) */
const struct shape *compile_program(const struct syntax *file) {
    for (const struct syntax *form = file->first; form; form = form->next) {
        if (syntax_is(syntax_item(form, 0), "define")) {
            expect_arguments(form, 2);
            declare(FUNCTION, syntax_item(form, 1));
        } else if (syntax_is(form->first, "data")) {
            for (const struct syntax *each = form->first->next; each; each = each->next) {
                declare(CONSTRUCTOR, each);
            }
        } else {
            fail(form->line, "expected data or define");
        }
    }
    for (const struct syntax *form = file->first; form; form = form->next) {
        if (syntax_is(form->first, "define")) {
            const struct syntax *name = syntax_item(syntax_item(form, 1), 0);
            struct shape *shape = shape_find(name->word);
            struct emitter out = {.shape = shape, .global = shape};
            add_slots(&out, name->next);
            compile(&out, syntax_item(form, 2), RETURN);
        }
    }
    const struct shape *entry = shape_find("main");
    if (!entry || entry->kind != FUNCTION || entry->arity != 1) {
        fail(0, "a program needs a function main, of one parameter");
    }
    return entry;
}
