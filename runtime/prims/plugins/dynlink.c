// The primitives of Dynlink, and those that the linker calls in each unit of an open program.
//
// The executable and each plugin have a table of modules: those of their units, each set once it is
// initialised, then those that they import. It is a weak array, since each module is a top-level
// value too, and a profile should name that as its holder.
#include "common/abi/values.h"
#include "runtime/core/table.h"
#include "runtime/core/world.h"
#include "runtime/prims/marshal/marshal.h"
#include "runtime/prims/plugins/plugin.h"
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/fail.h>
#include <caml/memory.h>

value caml_ephe_create(value length);
value caml_ephe_get_key(value ephemeron, value index);
value caml_ephe_set_key(value ephemeron, value index, value key);

typedef struct Image Image;
struct Image {
    const char *start, *end;
    value modules;
    Image *older;
};

static Image executable, *newest = &executable;
static value executable_manifest; // static

// `name` is a static string, so its address tells whose code is calling.
static value modules_of(value name) {
    const Image *image = __atomic_load_n(&newest, __ATOMIC_ACQUIRE);
    while (image->older && (String_val(name) < image->start || String_val(name) >= image->end))
        image = image->older;
    return image->modules;
}

value cria_dynlink_start(value manifest, value unit_count) {
    plugin_reserve_room();
    executable_manifest = manifest;
    executable.modules = caml_ephe_create(unit_count);
    caml_register_generational_global_root(&executable.modules);
    return Val_unit;
}

value cria_dynlink_export(value name, value index, value module) {
    return caml_ephe_set_key(modules_of(name), index, module);
}

value cria_dynlink_import(value name, value index) {
    return Some_val(caml_ephe_get_key(modules_of(name), index));
}

value cria_dynlink_manifest(value unit) {
    (void)unit;
    return executable_manifest;
}

value cria_dynlink_modules(value unit) {
    (void)unit;
    return executable.modules;
}

static void add_image(const Plugin *plugin, value modules) {
    Image *image = table_zeroed(1, sizeof(Image));
    *image = (Image){plugin->start, plugin->end, modules, newest};
    caml_register_generational_global_root(&image->modules);
    __atomic_store_n(&newest, image, __ATOMIC_RELEASE);
    const FrameTable *code = plugin->program->frame_tables[0];
    marshal_add_code(code->code_start, code->code_end, plugin->trailer.checksum);
}

// `Ok start`, where that runs the plugin's units, or `Error (failure, cause)`.
static value outcome_of(const Plugin *plugin, bool is_linked) {
    CAMLparam0();
    CAMLlocal2(contents, cause);
    if (is_linked) {
        contents = caml_alloc_small(CLOSURE_FIRST_CAPTURE, Closure_tag);
        Field(contents, CLOSURE_CODE_FIELD) = (value)plugin->program->start;
        Field(contents, CLOSURE_ARITY_FIELD) = Val_int(1);
    } else {
        cause = caml_copy_string(plugin->cause);
        contents = caml_alloc_small(2, 0);
        Field(contents, 0) = Val_int(plugin->failure);
        Field(contents, 1) = cause;
    }
    value outcome = caml_alloc_small(1, !is_linked);
    Field(outcome, 0) = contents;
    CAMLreturn(outcome);
}

static bool open_plugin(Plugin *plugin, value path) {
#ifndef __x86_64__
    if (plugin->is_native)
        return plugin_fail(plugin, PLUGIN_CANNOT_OPEN, "Cria loads native plugins on amd64 alone");
#endif
    if (!caml_string_is_c_safe(path) || caml_string_length(path) >= sizeof plugin->path)
        return plugin_fail(plugin, PLUGIN_CANNOT_OPEN, "no file can have that name");
    memcpy(plugin->path, String_val(path), caml_string_length(path) + 1);
    return plugin_open(plugin);
}

// `admit` gets the plugin's manifest, and gives its table of modules or raises.
value cria_dynlink_link(value path, value is_native, value is_private, value admit) {
    CAMLparam2(path, admit);
    CAMLlocal1(modules);
    Plugin plugin = {
        .is_native = Bool_val(is_native), .is_private = Bool_val(is_private), .descriptor = -1};
    bool is_linked = open_plugin(&plugin, path);
    if (is_linked) {
        value manifest = caml_alloc_initialized_string(
            (mlsize_t)plugin.trailer.manifest_bytes, plugin.file + plugin.trailer.manifest_offset);
        value outcome = caml_callback_exn(admit, manifest);
        if (Is_exception_result(outcome)) {
            plugin_close(&plugin);
            caml_raise(Extract_exception(outcome));
        }
        modules = outcome;
        world_stop();
        is_linked = plugin_link(&plugin);
        if (is_linked)
            add_image(&plugin, modules);
        world_resume();
    }
    plugin_close(&plugin);
    CAMLreturn(outcome_of(&plugin, is_linked));
}
