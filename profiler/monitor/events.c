// The program can write anything in its channel by accident.
#include "profiler/monitor/events.h"

#include "profiler/monitor/leaks.h"

#include <string.h>

static void add_module(Session *session, const Event *event, const char *name) {
    const char *path = !*name         ? session->executable
                       : *name == '/' ? NULL
                                      : session_file_at(session, event->module.start);
    call_stacks_add_module(
        &session->stacks, (LoadedModule){event->module.start, event->module.end, event->module.base,
                                         path ? path : arena_printf(&session->arena, "%s", name)});
}

// The caller holds it. Padding may add a zero to the addresses.
static CallStack *stack_of(Session *session, const Event *event, const uintptr_t *addresses) {
    size_t depth = MIN((event->length - sizeof *event) / sizeof *addresses, (size_t)MOST_FRAMES);
    depth -= depth && !addresses[depth - 1];
    return call_stack_of_addresses(&session->stacks, addresses, depth);
}

static void add_block(Session *session, const Event *event, const uintptr_t *addresses) {
    CallStack *stack = stack_of(session, event, addresses);
    if (!stack)
        return;
    mappings_note_block(session->mappings, session->time, event->block.address);
    trace_write_thread(session->writer, event->thread);
    blocks_add(
        &session->blocks, session->time, event->block.address,
        (LiveBlock){.samples = event->block.samples, .size = event->block.size, .stack = stack});
}

static void change_mappings(Session *session, const Event *event, const uintptr_t *addresses) {
    MappingCall call = event->mapping;
    if (call.kind >= MAPPING_KINDS || call.start >= call.end)
        return;
    CallStack *stack = stack_of(session, event, addresses);
    if (call.verb == MAPPING_MAP && !stack)
        return;
    resident_check_call(session, &call);
    mappings_apply(session->mappings, session->time, &call,
                   stack ? &(MappingStack){event->thread, stack->codes, stack->depth} : NULL);
    call_stack_release(&session->stacks, stack);
    session->resident.has_new_mappings = true;
}

// A thread and its creator may speak in either order.
static void add_thread(Session *session, const Event *event, const uintptr_t *addresses) {
    ThreadOrigin *thread = map_get_int(&session->threads, event->address);
    if (!thread) {
        thread = ARENA_NEW(&session->arena, ThreadOrigin);
        map_put_int(&session->arena, &session->threads, event->address, thread);
    }
    CallStack *creator = stack_of(session, event, addresses);
    if (creator) {
        call_stack_release(&session->stacks, thread->creator);
        *thread = (ThreadOrigin){creator, event->time};
    }
}

// It takes the place of those that had its addresses.
static void add_plugin(Session *session, const Event *event, const uintptr_t *addresses) {
    uintptr_t page = (uintptr_t)getpagesize();
    Plugin plugin = {event->module.start & -page, (event->module.end + page - 1) & -page,
                     stack_of(session, event, addresses)};
    for (uint32_t i = session->plugins.count; i-- > 0;) {
        Plugin *old = &session->plugins.items[i];
        if (old->start < plugin.end && plugin.start < old->end) {
            call_stack_release(&session->stacks, old->loader);
            *old = VEC_POP(&session->plugins);
        }
    }
    VEC_PUSH(&session->arena, &session->plugins, plugin);
}

static void find_hooks(Session *session, const Event *event, Channel *channel) {
    const char *path = session_file_at(session, event->allocator.address);
    ModuleRole role = event->allocator.has_malloc                      ? ROLE_MALLOC_LIBRARY
                      : path && strcmp(path, session->executable) == 0 ? ROLE_EXECUTABLE
                                                                       : ROLE_OTHER_LIBRARY;
    const Allocator *allocator =
        allocators_inspect(&session->run->allocators, path ? path : "", role);
    channel->hook_count = MIN(allocator->hooks.count, (uint32_t)MOST_HOOKS);
    for (uint32_t i = 0; i < channel->hook_count; i++)
        channel->hooks[i] = allocator->hooks.items[i];
    if (allocator->obstacle)
        session_note_unwatched(session, path, allocator->obstacle);
    if (allocator->is_rusts_own)
        session->rust_allocator = path;
}

static void take_exit(Session *session, const Event *event) {
    resident_measure_last(session);
    leaks_find(session, event);
    session->has_exited = true;
}

void events_take(Session *session, const Event *event, const void *extra, Channel *channel) {
    if (!session->has_exited) // the time that it then waits is not the program's
        session->time = MAX(session->time, event->time + session->run->clock_offset);
    switch ((EventKind)event->kind) {
    case EVENT_MODULE:
        add_module(session, event, extra);
        return;
    case EVENT_FORGET_MODULES:
        call_stacks_forget_modules(&session->stacks);
        return;
    case EVENT_FIND_HOOKS:
        find_hooks(session, event, channel);
        return;
    case EVENT_NO_HOOKS:
        session_note_unwatched(session, session_file_at(session, event->allocator.address), extra);
        return;
    case EVENT_NO_HEAP_VISITOR:
        session_note(session, "Blocks that mi_heap_destroy freed still count as live, since the "
                              "linker left out mi_heap_visit_blocks, which Cria needs.");
        return;
    case EVENT_NO_UNWINDER:
        session_note(session, "libunwind could not be loaded, so each stack is one frame.");
        return;
    case EVENT_THREAD:
        add_thread(session, event, extra);
        return;
    case EVENT_LOADED:
        add_plugin(session, event, extra);
        return;
    case EVENT_OWN_TABLE:
        session->own_table.start = event->module.start;
        session->own_table.end = event->module.end;
        return;
    case EVENT_ALLOCATED:
        add_block(session, event, extra);
        return;
    case EVENT_FREED:
        blocks_end(&session->blocks, session->time, event->address);
        return;
    case EVENT_MAPPING:
        change_mappings(session, event, extra);
        return;
    case EVENT_EXEC:
        session->next_program = arena_printf(&session->arena, "%s", (const char *)extra);
        return;
    case EVENT_EXEC_FAILED:
        session->next_program = NULL;
        return;
    case EVENT_EXIT:
        take_exit(session, event);
        return;
    case EVENT_UNFINISHED:
    case EVENT_HELLO:
        return;
    }
}
