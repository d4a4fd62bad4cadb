// What the parts of ocamldep share: its settings, and what it has found in each file.
#pragma once
#include "common/base/vec.h"

typedef struct {
    const char *path;
    bool is_interface;
    TextVec modules; // that it may need, sorted
} ScannedFile;

typedef VEC(ScannedFile) ScannedFiles;

typedef struct {
    TextVec include_folders;                             // searched in order
    TextVec implementation_suffixes, interface_suffixes; // with their dots
    bool lists_all, is_native_only, is_bytecode_only, has_plugins, uses_one_line;
} RuleSettings;

// make_rules.c

// Prints the name with its spaces escaped.
void make_rules_print_path(const char *path);
void make_rules_print(Arena *arena, const RuleSettings *settings, const ScannedFile *file);

// sort_files.c

// Prints the paths, each after those that it needs. Returns false if there is a cycle.
bool sort_files_print(Arena *arena, const ScannedFiles *files);
