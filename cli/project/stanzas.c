#include "cli/project/stanzas.h"

#include "common/base/buffer.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

// Links between folders may form a cycle, so each counts for many levels.
enum { DEEPEST_LIST = 100, DEEPEST_FOLDER = 40, LEVELS_PER_LINK = 15 };

typedef struct Sexp {
    const char *atom; // NULL for a list
    VEC(struct Sexp) items;
} Sexp;

// Some of the folders in a folder. Here a folder is a path from the root, as in Stanza.
typedef struct {
    const char *parent, *pattern;
} Subfolders;

typedef VEC(Subfolders) SubfoldersVec;

typedef struct {
    Arena *arena;
    const char *root;
    Stanzas found;
    SubfoldersVec vendored, ignored;
} Search;

// S-expressions

static const char *skip_blanks(const char *at) {
    for (at += strspn(at, " \t\r\n\f"); *at == ';'; at += strspn(at, " \t\r\n\f"))
        at += strcspn(at, "\n");
    return at;
}

static const char *read_atom(Arena *arena, const char **at) {
    bool is_quoted = **at == '"';
    const char *start = *at + is_quoted, *end = start;
    if (!is_quoted) {
        *at = end += 1 + strcspn(end + 1, " \t\r\n\f()\";");
    } else if (end[0] == '\\' && (end[1] == '|' || end[1] == '>')) { // to the end of the line
        *at = end += strcspn(end, "\n");
    } else {
        while (*end && *end != '"')
            end += 1 + (end[0] == '\\' && end[1]);
        *at = end + (*end == '"');
    }
    return arena_string(arena, start, (size_t)(end - start));
}

// Reads up to a closing parenthesis, or the end.
static Sexp read_list(Arena *arena, const char **at, int depth) {
    Sexp list = {0};
    while (*(*at = skip_blanks(*at)) && **at != ')') {
        if (**at != '(' || depth == DEEPEST_LIST) {
            VEC_PUSH(arena, &list.items, (Sexp){read_atom(arena, at)});
            continue;
        }
        ++*at;
        VEC_PUSH(arena, &list.items, read_list(arena, at, depth + 1));
        *at += **at == ')';
    }
    return list;
}

// Whether the list starts with this word, in the singular or the plural.
static bool is_called(const Sexp *list, const char *word) {
    const char *head = list->items.count > 0 ? list->items.items[0].atom : NULL;
    size_t length = strlen(word);
    return head && strncmp(head, word, length) == 0 &&
           (!head[length] || strcmp(head + length, "s") == 0);
}

// The atoms after the first, up to `--`, less flags and variables.
static void add_words(Arena *arena, TextVec *words, const Sexp *list) {
    for (uint32_t i = 1; i < list->items.count; i++) {
        const Sexp *item = &list->items.items[i];
        if (item->atom && strcmp(item->atom, "--") == 0)
            return;
        if (item->atom && item->atom[0] != '-' && !strchr(item->atom, '%'))
            VEC_PUSH(arena, words, item->atom);
        else if (is_called(item, "re_export"))
            add_words(arena, words, item);
    }
}

// Sets of folders

static void add_subfolders(Arena *arena, SubfoldersVec *set, const char *parent, const Sexp *list) {
    TextVec patterns = {0};
    add_words(arena, &patterns, list);
    VEC_EACH (pattern, &patterns)
        VEC_PUSH(arena, set, (Subfolders){parent, *pattern});
}

// Whether the folder is one of the set, or lies in one.
static bool covers(const SubfoldersVec *set, const char *folder) {
    VEC_EACH (each, set) {
        size_t length = strlen(each->parent);
        if (strncmp(folder, each->parent, length) == 0 && folder[length] &&
            fnmatch(each->pattern, folder + length, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
            return true;
    }
    return false;
}

// Stanzas

static void add_rewriters(Arena *arena, TextVec *libraries, const Sexp *list) {
    if (is_called(list, "pps") || is_called(list, "staged_pps"))
        add_words(arena, libraries, list);
    VEC_EACH (item, &list->items)
        add_rewriters(arena, libraries, item);
}

static void add_stanza(Search *search, const char *folder, const Sexp *list, StanzaKind kind) {
    Stanza stanza = {kind, folder, .is_vendored = covers(&search->vendored, folder)};
    VEC_EACH (field, &list->items) {
        if (is_called(field, "name"))
            add_words(search->arena, &stanza.names, field);
        else if (is_called(field, "public_name"))
            add_words(search->arena, &stanza.public_names, field);
        else if (is_called(field, "libraries"))
            add_words(search->arena, &stanza.libraries, field);
        else if (is_called(field, "preprocess"))
            add_rewriters(search->arena, &stanza.libraries, field);
    }
    if (stanza.names.count == 0)
        stanza.names = stanza.public_names;
    VEC_PUSH(search->arena, &search->found, stanza);
}

static Sexp read_file(Search *search, const char *folder, const char *name) {
    Buffer text = {0};
    buffer_add_file(&text, arena_printf(search->arena, "%s/%s%s", search->root, folder, name));
    const char *at = buffer_text(&text);
    Sexp contents = read_list(search->arena, &at, 0);
    buffer_free(&text);
    return contents;
}

static void add_stanzas(Search *search, const char *folder, const Sexp *stanzas, bool is_included) {
    VEC_EACH (list, &stanzas->items) {
        const char *operand = list->items.count > 1 ? list->items.items[1].atom : NULL;
        if (is_called(list, "library")) {
            add_stanza(search, folder, list, STANZA_LIBRARY);
        } else if (is_called(list, "executable")) {
            add_stanza(search, folder, list, STANZA_EXECUTABLE);
        } else if (is_called(list, "test")) {
            add_stanza(search, folder, list, STANZA_TEST);
        } else if (is_called(list, "vendored_dirs")) {
            add_subfolders(search->arena, &search->vendored, folder, list);
        } else if (is_called(list, "data_only_dirs")) {
            add_subfolders(search->arena, &search->ignored, folder, list);
        } else if (is_called(list, "subdir") && operand) {
            const char *inner = arena_printf(search->arena, "%s%s/", folder, operand);
            add_stanzas(search, inner, list, is_included);
        } else if (is_called(list, "include") && operand && !is_included) {
            Sexp included = read_file(search, folder, operand);
            add_stanzas(search, folder, &included, true);
        }
    }
}

static void read_dune_file(Search *search, const char *folder) {
    Sexp stanzas = read_file(search, folder, "dune");
    add_stanzas(search, folder, &stanzas, false);
}

// Dune looks in no folder whose name starts with a dot or an underscore, nor in a cram test.
static int may_hold_dune_files(const struct dirent *entry) {
    return entry->d_type != DT_REG && !strchr("._", entry->d_name[0]) &&
           fnmatch("*.t", entry->d_name, 0) != 0;
}

static void search_folder(Search *search, const char *folder, int depth) {
    struct dirent **entries;
    int count = scandir(arena_printf(search->arena, "%s/%s", search->root, folder), &entries,
                        may_hold_dune_files, alphasort);
    if (count < 0)
        return;
    read_dune_file(search, folder);
    for (int i = 0; i < count; i++) {
        const char *inner = arena_printf(search->arena, "%s%s/", folder, entries[i]->d_name);
        if (depth < DEEPEST_FOLDER && !covers(&search->ignored, inner))
            search_folder(search, inner,
                          depth + (entries[i]->d_type == DT_LNK ? LEVELS_PER_LINK : 1));
        free(entries[i]);
    }
    free(entries);
}

Stanzas stanzas_find(Arena *arena, const char *root) {
    Search search = {arena, root};
    search_folder(&search, "", 0);
    return search.found;
}

bool stanzas_is_vendored(Arena *arena, const char *root, const char *path) {
    Search search = {arena, root};
    const char *folder = "";
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        read_dune_file(&search, folder);
        folder = arena_string(arena, path, (size_t)(slash + 1 - path));
    }
    return covers(&search.vendored, folder);
}
