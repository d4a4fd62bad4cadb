// Exceptions, application, and facts about the source and the target.
#include "compiler/lower/builtins.h"
#include "compiler/lower/expressions.h"
#include "compiler/typing/units.h"

static Core *identity(Call *call) {
    return call_operand(call, 0);
}

// Even a variable stays, since `fun _ -> ignore x` is how programs make a closure hold `x`.
static Core *ignore(Call *call) {
    block_bind(call->lower, &call->block, NULL, call_operand(call, 0));
    return emit_unit(call->lower);
}

static Core *opaque(Call *call) {
    return emit_unary(call->lower, PRIM_OPAQUE, REP_VALUE, call_operand(call, 0));
}

// `what` is the position of the function.
static Core *apply(Call *call) {
    Lowerer *lower = call->lower;
    uint32_t function = call->builtin->what;
    return core_apply(lower->program, call_operand(call, function),
                      OPERANDS(lower, call_operand(call, 1 - function)),
                      lower_place(lower, call->span));
}

static Core *force(Call *call) {
    return lower_force(call->lower, call_operand(call, 0), call->span);
}

static Core *perform(Call *call) {
    return lower_library_call(call->lower, "CamlinternalEffect", "perform", call->operands,
                              call->span);
}

static Core *send_by_tag(Call *call) {
    return lower_library_call(call->lower, "CamlinternalOO", "send", call->operands, call->span);
}

// `what` is the mode.
static Core *raise_exception(Call *call) {
    CoreRaiseMode mode = call->builtin->what;
    Core *exception = call_operand(call, 0);
    if (mode == RAISE_NEW && exception->kind == CORE_VAR &&
        map_get(&call->lower->caught, exception->var))
        mode = RAISE_AGAIN;
    return emit_raise(call->lower, mode, exception, call->span);
}

static Core *call_runtime(Call *call, const char *name, CoreVec operands) {
    return emit_c_call(call->lower, name, operands, lower_place(call->lower, call->span));
}

static Core *raise_with_backtrace(Call *call) {
    Lowerer *lower = call->lower;
    call_evaluate(call);
    CoreVec operands = OPERANDS(lower, call_operand(call, 0), call_operand(call, 1));
    block_run(lower, &call->block, call_runtime(call, "caml_restore_raw_backtrace", operands));
    return emit_raise(lower, RAISE_AGAIN, call_operand(call, 0), call->span);
}

static Core *arguments(Call *call) {
    return call_runtime(call, "caml_sys_argv", OPERANDS(call->lower, emit_unit(call->lower)));
}

static Core *domain_storage(Call *call) {
    return emit_noalloc_call(call->lower, "caml_domain_dls_get", call->operands,
                             lower_place(call->lower, call->span));
}

static Core *poll(Call *call) {
    return call_runtime(call, "caml_process_pending_actions_with_root", call->operands);
}

// ---- Facts

enum { FACT_FALSE, FACT_TRUE, FACT_WORD_SIZE, FACT_INT_SIZE, FACT_MAX_WOSIZE, FACT_BACKEND };

static Core *target_fact(Call *call) {
    Lowerer *lower = call->lower;
    unsigned word_bytes = lower->program->word_bytes;
    int64_t bits = 8 * (int64_t)word_bytes;
    const int64_t facts[] = {
        [FACT_FALSE] = 0,
        [FACT_TRUE] = 1,
        [FACT_WORD_SIZE] = bits,
        [FACT_INT_SIZE] = bits - 1,
        [FACT_MAX_WOSIZE] = (INT64_C(1) << (bits - HEADER_SIZE_SHIFT(word_bytes))) - 1,
    };
    block_run(lower, &call->block, call_operand(call, 0));
    if (call->builtin->what == FACT_BACKEND) {
        CoreData *symbol = core_new_data(lower->program, DATA_SYMBOL);
        symbol->text = name_of(lower->program->names, CORE_BACKEND_SYMBOL);
        return core_data(lower->program, symbol);
    }
    return emit_int(lower, facts[call->builtin->what]);
}

enum { AT_LOC, AT_FILE, AT_LINE, AT_POS, AT_MODULE, AT_FUNCTION };

static Core *source_fact(const Call *call) {
    Lowerer *lower = call->lower;
    SourcePosition at = source_position(lower->typer->diagnostics->sources, call->span);
    switch (call->builtin->what) {
    case AT_LOC:
        return emit_text(lower,
                         arena_printf(lower->scratch, "File \"%s\", line %u, characters %u-%u",
                                      at.file, at.line, at.column, at.end_offset));
    case AT_FILE:
        return emit_text(lower, at.file);
    case AT_LINE:
        return emit_int(lower, at.line);
    case AT_POS:
        return emit_static(lower, DATA_BLOCK, 0, 0,
                           OPERANDS(lower, emit_text(lower, at.file), emit_int(lower, at.line),
                                    emit_int(lower, at.column), emit_int(lower, at.end_offset)));
    case AT_MODULE:
        return core_string(lower->program, lower->unit->name);
    default:
        return core_string(lower->program, lower->scope.name);
    }
}

// With an operand, as in `__LINE_OF__ x`, the result is a pair.
static Core *location(Call *call) {
    Core *fact = source_fact(call);
    if (call->operands.count == 0)
        return fact;
    return emit_block(call->lower, 0, OPERANDS(call->lower, fact, call_operand(call, 0)),
                      call->span, call_source_type(call, 1));
}

const Builtin control_builtins[] = {
    {"%identity", 1, identity, 0, 0},
    {"%bytes_to_string", 1, identity, 0, 0},
    {"%bytes_of_string", 1, identity, 0, 0},
    {"%ignore", 1, ignore, 0, 0},
    {"%opaque", 1, opaque, 0, 0},
    {"%apply", 2, apply, 0, 0},
    {"%revapply", 2, apply, 1, 0},
    {"%lazy_force", 1, force, 0, 0},
    {"%perform", 1, perform, 0, 0},
    {"%send", 2, send_by_tag, 0, 0},
    {"%raise", 1, raise_exception, RAISE_NEW, 0},
    {"%reraise", 1, raise_exception, RAISE_AGAIN, 0},
    {"%raise_notrace", 1, raise_exception, RAISE_UNTRACED, 0},
    {"%raise_with_backtrace", 2, raise_with_backtrace, 0, 0},
    {"%sys_argv", 0, arguments, 0, 0},
    {"%dls_get", 1, domain_storage, 0, 0},
    {"%poll", 1, poll, 0, 0},

    {"%big_endian", 1, target_fact, FACT_FALSE, 0},
    {"%word_size", 1, target_fact, FACT_WORD_SIZE, 0},
    {"%int_size", 1, target_fact, FACT_INT_SIZE, 0},
    {"%max_wosize", 1, target_fact, FACT_MAX_WOSIZE, 0},
    {"%backend_type", 1, target_fact, FACT_BACKEND, 0},
    {"%ostype_unix", 1, target_fact, FACT_TRUE, 0},
    {"%ostype_win32", 1, target_fact, FACT_FALSE, 0},
    {"%ostype_cygwin", 1, target_fact, FACT_FALSE, 0},
    {"%frame_pointers", 1, target_fact, FACT_FALSE, 0},

    {"%loc_LOC", 0, location, AT_LOC, 0},
    {"%loc_FILE", 0, location, AT_FILE, 0},
    {"%loc_LINE", 0, location, AT_LINE, 0},
    {"%loc_POS", 0, location, AT_POS, 0},
    {"%loc_MODULE", 0, location, AT_MODULE, 0},
    {"%loc_FUNCTION", 0, location, AT_FUNCTION, 0},
    {0},
};
