// The static blocks that every program has: the atoms and the predefined exceptions.
#include "common/abi/values.h"

#define WORD __SIZEOF_POINTER__
#define HEADER(fields, tag) \
    ((fields) << (WORD / 8 * 16 + HEADER_SHAPE_SHIFT)) + (COLOUR_STATIC << HEADER_COLOUR_SHIFT) + (tag)

        .section .data.rel.ro, "aw"
        .balign WORD

        .globl caml_atom_headers
caml_atom_headers:
        .set .Ltag, 0
        .rept 257
        .dc.a HEADER(0, .Ltag & 255)
        .set .Ltag, .Ltag + 1
        .endr

// A constructor is an object block of its name and its negative id.
        .macro exception name, length, id
        .dc.a HEADER(\length / WORD + 1, 252)
1:      .ascii "\name"
        .fill WORD - 1 - \length % WORD, 1, 0
        .byte WORD - 1 - \length % WORD
        .dc.a HEADER(2, 248)
        .globl caml_exn_\name
caml_exn_\name:
        .dc.a 1b, 1 - 2 * \id
        .endm

        exception Out_of_memory, 13, 1
        exception Sys_error, 9, 2
        exception Failure, 7, 3
        exception Invalid_argument, 16, 4
        exception End_of_file, 11, 5
        exception Division_by_zero, 16, 6
        exception Not_found, 9, 7
        exception Match_failure, 13, 8
        exception Stack_overflow, 14, 9
        exception Sys_blocked_io, 14, 10
        exception Assert_failure, 14, 11
        exception Undefined_recursive_module, 26, 12

        .section .note.GNU-stack, "", %progbits
