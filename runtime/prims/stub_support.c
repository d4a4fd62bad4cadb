// The corners of the C interface that only libraries' stubs use, and that the runtime does not.
#define CAML_INTERNALS
#include "runtime/core/domain.h"
#include "runtime/core/thread.h"
#include "runtime/gc/allocate.h"
#include "runtime/gc/cycle.h"
#include "runtime/gc/minor.h"
#include "runtime/prims/channel.h"
#include <caml/alloc.h>
#include <caml/bigarray.h>
#include <caml/fail.h>
#include <caml/gc_ctrl.h>
#include <caml/io.h>
#include <caml/memory.h>
#include <string.h>

caml_domain_state *caml_get_domain_state(void) {
    return thread_has_lock() ? (caml_domain_state *)domain_self() : NULL;
}

value caml_alloc_small_if_room(mlsize_t fields, tag_t tag) {
    return allocate_small_or_zero(fields, tag);
}

struct caml_gc_counters caml_read_gc_counters(void) {
    const MinorSlice *own = &domain_self()->minor;
    return (struct caml_gc_counters){.minor_words = (uintnat)own->earlier_words,
                                     .promoted_words = (uintnat)own->promoted_words,
                                     .major_words =
                                         (uintnat)(own->promoted_words + own->direct_words),
                                     .minor_collections = (uintnat)minor_heap.collections,
                                     .major_collections = (uintnat)major_cycle.completed,
                                     .compactions = (uintnat)major_cycle.compactions,
                                     .young_pointer = this_mutator->young_pointer,
                                     .young_end = own->top};
}

value caml_atomic_cas(value reference, value expected, value content);

// To the primitive, a reference is just the address of its one field.
int caml_atomic_cas_field(value block, intnat index, value expected, value content) {
    return Bool_val(caml_atomic_cas(Val_op(&Field(block, index)), expected, content));
}

// Channels

#define SAME_PLACE(public, own) (offsetof(struct channel, public) == offsetof(Channel, own))
_Static_assert(SAME_PLACE(fd, fd) && SAME_PLACE(offset, position) && SAME_PLACE(curr, next) &&
                   SAME_PLACE(max, end) && SAME_PLACE(name, name) && SAME_PLACE(buff, buffer) &&
                   IO_BUFFER_SIZE == CHANNEL_BUFFER_SIZE,
               "<caml/io.h> describes a Channel");

void caml_channel_lock(struct channel *channel) {
    value handle[] = {0, (value)channel};
    channel_lock(Val_op(handle));
}

void caml_channel_unlock(struct channel *channel CAMLunused) {
    channel_unlock();
}

void caml_flush(struct channel *channel) {
    channel_flush((Channel *)channel);
}

void caml_really_putblock(struct channel *channel, const char *bytes, intnat length) {
    channel_write((Channel *)channel, bytes, (size_t)length);
}

int caml_getblock(struct channel *channel, char *bytes, intnat length) {
    return (int)channel_read((Channel *)channel, bytes, (size_t)length);
}

// Random.State.bits64, for libraries that declare its primitive themselves. See stdlib/random.ml.

static uint64_t rotate(uint64_t bits, int count) {
    return bits << count | bits >> (64 - count);
}

static uint64_t fold_halves(uint64_t bits) {
    return bits ^ bits >> 32;
}

static uint64_t scramble(uint64_t bits) {
    return fold_halves(bits) * UINT64_C(0xdaba0b6eb09322e3);
}

uint64_t caml_lxm_next_unboxed(value state) {
    uint64_t old[4];
    void *words = Caml_ba_data_val(state);
    memcpy(old, words, sizeof old);
    uint64_t mixed = old[2] ^ old[3];
    uint64_t next[] = {old[0], old[1] * UINT64_C(0xd1342543de82ef95) + old[0],
                       rotate(old[2], 24) ^ mixed ^ mixed << 16, rotate(mixed, 37)};
    memcpy(words, next, sizeof next);
    return fold_halves(scramble(scramble(old[1] + old[2])));
}

value caml_lxm_next(value state) {
    return caml_copy_int64((int64_t)caml_lxm_next_unboxed(state));
}

// compiler-libs declares the primitives that load OCaml's own bytecode. A program that takes all of
// that library, as ppx_deriving's does, must link, though it never calls them.
#define NEEDS_OCAML_VM(name)                                                                       \
    value name(void) {                                                                             \
        caml_invalid_argument(#name ": Cria cannot load OCaml's bytecode");                        \
    }

NEEDS_OCAML_VM(caml_dynlink_add_primitive)
NEEDS_OCAML_VM(caml_dynlink_close_lib)
NEEDS_OCAML_VM(caml_dynlink_get_bytecode_sections)
NEEDS_OCAML_VM(caml_dynlink_get_current_libs)
NEEDS_OCAML_VM(caml_dynlink_lookup_symbol)
NEEDS_OCAML_VM(caml_dynlink_open_lib)
NEEDS_OCAML_VM(caml_get_current_environment)
NEEDS_OCAML_VM(caml_get_global_data)
NEEDS_OCAML_VM(caml_invoke_traced_function)
NEEDS_OCAML_VM(caml_realloc_global)
NEEDS_OCAML_VM(caml_reify_bytecode)
NEEDS_OCAML_VM(caml_static_release_bytecode)

// For a stub that takes its arguments as an array, which a minor collection must not move.
value cria_copy_to_major(value block) {
    CAMLparam1(block);
    value copy = caml_alloc_shr(Wosize_val(block), Tag_val(block));
    for (mlsize_t i = 0; i < Wosize_val(block); i++)
        caml_initialize(&Field(copy, i), Field(block, i));
    CAMLreturn(copy);
}
