// Makes a folder into an OCaml installation whose compiler is Cria.
#pragma once

// It gets a copy of this Cria, so its compiled files stay good when Cria is upgraded. A failure
// exits, with a message.
void toolchain_install(const char *folder);

// Adds ocamllex, ocamlyacc and compiler-libs, which it builds from OCaml's source: a folder or a
// tarball. A failure exits.
void toolchain_add_ocaml_source(const char *folder, const char *source);
