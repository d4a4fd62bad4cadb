// Dependencies as rules for make, laid out as OCaml's ocamldep does, since projects keep the output
// under version control.
#include "cli/ocaml/ocamldep.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LINE_WIDTH = 77 };
static const char next_line[] = " \\\n    ";

// What a file's bytecode and its native code need. They are printed last first.
typedef struct {
    Arena *arena;
    const RuleSettings *settings;
    TextVec bytecode, native;
} Needs;

static bool exists(Arena *arena, const char *stem, const TextVec *suffixes) {
    VEC_EACH (suffix, suffixes)
        if (access(arena_printf(arena, "%s%s", stem, *suffix), F_OK) == 0)
            return true;
    return false;
}

// The path of a module's source without its suffix, or NULL.
static const char *find_module(const Needs *needs, const char *module) {
    const RuleSettings *settings = needs->settings;
    VEC_EACH (folder, &settings->include_folders) {
        const char *prefix = strcmp(*folder, ".") == 0 ? "" : *folder;
        const char *slash = *prefix && prefix[strlen(prefix) - 1] != '/' ? "/" : "";
        const int initials[] = {tolower((unsigned char)*module), *module};
        for (size_t i = 0; i < COUNT_OF(initials); i++) {
            const char *stem =
                arena_printf(needs->arena, "%s%s%c%s", prefix, slash, initials[i], module + 1);
            if (exists(needs->arena, stem, &settings->interface_suffixes) ||
                exists(needs->arena, stem, &settings->implementation_suffixes))
                return stem;
        }
    }
    return NULL;
}

static void add(const Needs *needs, TextVec *list, const char *stem, const char *extension) {
    VEC_PUSH(needs->arena, list, arena_printf(needs->arena, "%s%s", stem, extension));
}

// Without -all, a compiled implementation stands in for the interface that is made with or before
// it.
static void add_module(Needs *needs, const char *stem) {
    const RuleSettings *settings = needs->settings;
    bool has_interface = exists(needs->arena, stem, &settings->interface_suffixes);
    bool has_code = exists(needs->arena, stem, &settings->implementation_suffixes);
    const char *stand_in = settings->is_native_only ? ".cmx" : ".cmo";
    add(needs, &needs->bytecode, stem, has_interface || settings->lists_all ? ".cmi" : stand_in);
    if (has_code)
        add(needs, &needs->native, stem, ".cmx");
    if (!has_code || settings->lists_all)
        add(needs, &needs->native, stem, ".cmi");
}

void make_rules_print_path(const char *path) {
    for (; *path; path++) {
        if (*path == ' ')
            putchar('\\');
        putchar(*path);
    }
}

static void print_rule(const RuleSettings *settings, const TextVec *targets,
                       const TextVec *needed) {
    size_t column = 0;
    VEC_EACH (target, targets) {
        size_t length = strlen(*target);
        bool fits = settings->uses_one_line || column + 1 + length <= LINE_WIDTH;
        fputs(!fits ? next_line : column > 0 ? " " : "", stdout);
        column = fits ? column + length + 1 : length + 4;
        make_rules_print_path(*target);
    }
    fputs(" :", stdout);
    for (uint32_t i = needed->count; i-- > 0;) {
        fputs(settings->uses_one_line ? " " : next_line, stdout);
        make_rules_print_path(needed->items[i]);
    }
    putchar('\n');
}

static void print_code_rule(const Needs *needs, const char *stem, const char *extension,
                            bool makes_interface) {
    TextVec targets = {0};
    add(needs, &targets, stem, extension);
    if (needs->settings->lists_all && strcmp(extension, ".cmx") == 0)
        add(needs, &targets, stem, ".o");
    if (needs->settings->lists_all && makes_interface)
        add(needs, &targets, stem, ".cmi");
    print_rule(needs->settings, &targets,
               strcmp(extension, ".cmo") == 0 ? &needs->bytecode : &needs->native);
}

static void add_to_both(Needs *needs, const char *stem, const char *extension) {
    add(needs, &needs->bytecode, stem, extension);
    add(needs, &needs->native, stem, extension);
}

void make_rules_print(Arena *arena, const RuleSettings *settings, const ScannedFile *file) {
    const char *dot = strrchr(basename(file->path), '.');
    const char *stem =
        dot ? arena_string(arena, file->path, (size_t)(dot - file->path)) : file->path;
    bool has_interface = exists(arena, stem, &settings->interface_suffixes);
    Needs needs = {arena, settings};
    if (!file->is_interface && settings->lists_all)
        add_to_both(&needs, file->path, "");
    if (!file->is_interface && has_interface)
        add_to_both(&needs, stem, ".cmi");
    VEC_EACH (module, &file->modules) {
        const char *found = find_module(&needs, *module);
        if (found)
            add_module(&needs, found);
    }
    if (file->is_interface) {
        TextVec targets = {0};
        add(&needs, &targets, stem, ".cmi");
        print_rule(settings, &targets, &needs.bytecode);
        return;
    }
    if (!settings->is_native_only)
        print_code_rule(&needs, stem, ".cmo", !has_interface);
    if (!settings->is_bytecode_only)
        print_code_rule(&needs, stem, ".cmx", !has_interface);
    if (!settings->is_bytecode_only && settings->has_plugins)
        print_code_rule(&needs, stem, ".cmxs", !has_interface);
}
