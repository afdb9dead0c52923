#include "syntax.h"

#include "fail.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { ITEM_LIMIT = 30000, WORD_LIMIT = 63, NESTING_LIMIT = 100 };

struct reader {
    FILE *file;
    int line;
    int ahead; /* the next character */
};

static void advance(struct reader *reader) {
    reader->line += reader->ahead == '\n';
    reader->ahead = getc(reader->file);
}

static void skip_blanks(struct reader *reader) {
    bool in_comment = false;
    while (reader->ahead != EOF && (in_comment || reader->ahead == ';' || isspace(reader->ahead))) {
        in_comment = reader->ahead == ';' || (in_comment && reader->ahead != '\n');
        advance(reader);
    }
}

static struct syntax *new_item(int line) {
    static struct syntax items[ITEM_LIMIT];
    static int count;
    if (count == ITEM_LIMIT) {
        fail(line, "a program has at most %d words and lists", ITEM_LIMIT);
    }
    items[count].line = line;
    return &items[count++];
}

static struct syntax *read_word(struct reader *reader) {
    char text[WORD_LIMIT];
    size_t length = 0;
    while (length < WORD_LIMIT && isgraph(reader->ahead) && !strchr("();\"\\", reader->ahead)) {
        text[length++] = (char)reader->ahead;
        advance(reader);
    }
    if (length == 0 || length == WORD_LIMIT) {
        fail(reader->line, "a word is under %d ASCII characters, with no \" or \\", WORD_LIMIT);
    }
    struct syntax *item = new_item(reader->line);
    item->word = or_fail(strndup(text, length));
    return item;
}

/* The outermost list is the file, which has no parentheses. */
static struct syntax *read_list(struct reader *reader, int nesting) {
    if (nesting > NESTING_LIMIT) {
        fail(reader->line, "lists nest at most %d deep", NESTING_LIMIT);
    }
    struct syntax *list = new_item(reader->line);
    struct syntax **end = &list->first;
    advance(reader);
    for (skip_blanks(reader); reader->ahead != ')' && reader->ahead != EOF; skip_blanks(reader)) {
        *end = reader->ahead == '(' ? read_list(reader, nesting + 1) : read_word(reader);
        end = &(*end)->next;
        list->length++;
    }
    if (reader->ahead != (nesting ? ')' : EOF)) {
        fail(nesting ? list->line : reader->line, "a parenthesis has no partner");
    }
    advance(reader);
    return list;
}

const struct syntax *syntax_read(const char *path) {
    struct reader reader = {.file = fopen(path, "r"), .line = 1};
    const struct syntax *list = reader.file ? read_list(&reader, 0) : NULL;
    if (!list || ferror(reader.file)) {
        fail(0, "%s", strerror(errno));
    }
    fclose(reader.file);
    return list;
}

const struct syntax *syntax_item(const struct syntax *list, int index) {
    if (index >= list->length) {
        fail(list->line, "expected a list of %d or more", index + 1);
    }
    const struct syntax *item = list->first;
    while (index-- > 0) {
        item = item->next;
    }
    return item;
}

const char *syntax_word(const struct syntax *syntax) {
    if (!syntax->word) {
        fail(syntax->line, "expected a name");
    }
    return syntax->word;
}

bool syntax_is(const struct syntax *syntax, const char *word) {
    return syntax->word && strcmp(syntax->word, word) == 0;
}

bool syntax_mentions(const struct syntax *syntax, const char *word) {
    for (const struct syntax *item = syntax->first; item; item = item->next) {
        if (syntax_mentions(item, word)) {
            return true;
        }
    }
    return syntax_is(syntax, word);
}
