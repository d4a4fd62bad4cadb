// Calls to C.
#include "compiler/lower/builtins.h"

// A function of the runtime that Core can do itself.
typedef struct {
    const char *name;
    CoreOp op;
    Rep from, to;
} Intrinsic;

static const Intrinsic intrinsics[] = {
    {"caml_sqrt_float", PRIM_SQRT, REP_FLOAT, REP_FLOAT},
    {"caml_int64_bits_of_float", PRIM_REINTERPRET, REP_FLOAT, REP_INT64},
    {"caml_int64_float_of_bits", PRIM_REINTERPRET, REP_INT64, REP_FLOAT},
    {"caml_int32_of_float", PRIM_CONVERT, REP_FLOAT, REP_INT32},
    {"caml_int32_to_float", PRIM_CONVERT, REP_INT32, REP_FLOAT},
    {"caml_int64_of_float", PRIM_CONVERT, REP_FLOAT, REP_INT64},
    {"caml_int64_to_float", PRIM_CONVERT, REP_INT64, REP_FLOAT},
    {"caml_nativeint_of_float", PRIM_CONVERT, REP_FLOAT, REP_WORD},
    {"caml_nativeint_to_float", PRIM_CONVERT, REP_WORD, REP_FLOAT},
    {"caml_int_compare", PRIM_COMPARE, REP_VALUE, REP_VALUE},
    {"caml_float_compare", PRIM_COMPARE, REP_FLOAT, REP_VALUE},
    {"caml_int32_compare", PRIM_COMPARE, REP_INT32, REP_VALUE},
    {"caml_int64_compare", PRIM_COMPARE, REP_INT64, REP_VALUE},
    {"caml_nativeint_compare", PRIM_COMPARE, REP_WORD, REP_VALUE},
};

static const Intrinsic *find_intrinsic(const External *external) {
    for (size_t i = 0; i < COUNT_OF(intrinsics); i++)
        if (name_is(external->name, intrinsics[i].name) &&
            external->arity == (intrinsics[i].op == PRIM_COMPARE ? 2 : 1))
            return &intrinsics[i];
    return NULL;
}

static Core *lower_intrinsic(Call *call, const Intrinsic *intrinsic) {
    Lowerer *lower = call->lower;
    VEC_EACH (operand, &call->operands)
        *operand = emit_unbox(lower, intrinsic->from, *operand);
    CorePrim prim = {.op = intrinsic->op, .rep = intrinsic->from, .operands = call->operands};
    Core *result = core_prim(lower->program, prim, NULL);
    result->rep = intrinsic->to;
    return emit_box(lower, result, call->span);
}

// Obj.with_tag of a block that is written on the spot makes that block with its new tag.
static Core *retagged_block(const Call *call) {
    if (!name_is(call->use->external->name, "caml_obj_with_tag") || call->operands.count != 2)
        return NULL;
    const Core *tag = call->operands.items[0];
    Core *block = call->operands.items[1];
    if (tag->kind != CORE_INT || tag->integer < 0 || tag->integer > TAG_LAST_CONSTRUCTOR)
        return NULL;
    if (block->kind == CORE_DATA && block->data->kind == DATA_BLOCK)
        return emit_static(call->lower, DATA_BLOCK, tag->integer, 0, block->data->fields);
    if (!core_is_prim(block, PRIM_MAKE_BLOCK))
        return NULL;
    block->prim.tag = tag->integer;
    return block;
}

static Rep native_rep(NativeRepr repr) {
    static const Rep reps[] = {
        [NATIVE_VALUE] = REP_VALUE, [NATIVE_FLOAT] = REP_FLOAT,    [NATIVE_INT32] = REP_INT32,
        [NATIVE_INT64] = REP_INT64, [NATIVE_NATIVEINT] = REP_WORD, [NATIVE_UNTAGGED] = REP_WORD};
    return reps[repr];
}

static Core *to_native(Lowerer *lower, NativeRepr repr, Core *value) {
    return repr == NATIVE_UNTAGGED ? emit_convert(lower, value, REP_WORD)
                                   : emit_unbox(lower, native_rep(repr), value);
}

// The block's address serves as the array, so it must outlive the call, and never move.
static Core *call_with_array(Call *call) {
    Lowerer *lower = call->lower;
    const CorePlace *place = lower_place(lower, call->span);
    Core *count = emit_convert(lower, emit_int(lower, call->operands.count), REP_WORD);
    Core *block = emit_block(lower, 0, call->operands, call->span, NULL);
    Block code = {0};
    CoreVar *array = block_name(
        lower, &code, emit_c_call(lower, "cria_copy_to_major", OPERANDS(lower, block), place));
    CoreVar *result =
        block_name(lower, &code,
                   emit_c_call(lower, call->use->external->name->text,
                               OPERANDS(lower, emit_var(lower, array), count), place));
    block_run(lower, &code, emit_unary(lower, PRIM_OPAQUE, REP_VALUE, emit_var(lower, array)));
    return block_finish(lower, &code, emit_var(lower, result));
}

Core *lower_c_call(Call *call) {
    Lowerer *lower = call->lower;
    const External *declared = call->use->external;
    const Intrinsic *intrinsic = find_intrinsic(declared);
    if (intrinsic)
        return lower_intrinsic(call, intrinsic);

    Core *retagged = retagged_block(call);
    if (retagged)
        return retagged;
    if (declared->takes_array)
        return call_with_array(call);

    NativeRepr result = declared->result;
    for (uint32_t i = 0; i < call->operands.count; i++)
        call->operands.items[i] = to_native(lower, declared->arguments[i], call->operands.items[i]);
    CoreExternal *external = ARENA_NEW(lower->arena, CoreExternal);
    *external = (CoreExternal){.name = declared->native_name,
                               .no_alloc = declared->noalloc,
                               .is_pure = declared->is_pure,
                               .span = declared->span};
    Type *allocated = external->no_alloc ? NULL : call_source_type(call, declared->arity);
    if (core_type_is_int(lower_type(lower, call->use->env, allocated)))
        allocated = NULL;
    CorePrim prim = {.op = PRIM_C_CALL, .external = external, .operands = call->operands};
    Core *code = core_prim(lower->program, prim, lower_site(lower, call->span, allocated));
    code->rep = native_rep(result);
    return result == NATIVE_UNTAGGED ? emit_convert(lower, code, REP_VALUE)
                                     : emit_box(lower, code, call->span);
}
