// The commands of an OCaml installation. Each is `cria` itself, started under another name.
#pragma once
#include "common/base/vec.h"

#define TOOLS_OCAML_VERSION "5.3.0"

// Takes its own name as argv[0], and returns the exit status.
typedef int ToolMain(int argc, char **argv);

typedef struct {
    const char *name;
    ToolMain *run;
    bool has_opt_name; // it also goes by NAME.opt
} Tool;

extern const Tool tools[]; // up to one without a name

// NULL if the path names none of them.
const Tool *tools_find(const char *path);

// What `ocamlc -where` prints.
const char *tools_library_folder(Arena *arena);

// The folder that `-I folder` means: a leading + stands for the library folder.
const char *tools_include_folder(Arena *arena, const char *folder);

// Adds the words of `text` that any of the `separators` set apart. `text` may be NULL.
void tools_split(Arena *arena, TextVec *words, const char *text, const char *separators);

// Adds each of `more`, after `flag` unless that is NULL.
void tools_add_words(Arena *arena, TextVec *words, const char *flag, TextVec more);

// "PATH=...", with the commands of the toolchain at `prefix` first.
const char *tools_path_setting(Arena *arena, const char *prefix);

ToolMain ocamlc_main, ocamlopt_main, ocamlobjinfo_main, ocamldep_main, ocamlmklib_main,
    ocamldoc_main, ocamlrun_main, ocaml_main;
