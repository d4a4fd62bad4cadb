#include "compiler/link/plugin.h"

#include "common/abi/plugin.h"
#include "common/abi/seal.h"
#include "compiler/driver/files.h"
#include "compiler/link/link.h"
#include "compiler/object/object.h"

#include <errno.h>

static void add_c_code(Build *build, Buffer *file) {
    const char *path = link_stubs(build, &(Map){0});
    if (!buffer_add_file(file, path))
        BUILD_FAIL(build, "Cannot read %s: %s", path, strerror(errno));
    object_align(file, PLUGIN_ALIGNMENT);
}

void plugin_write(Build *build, const char *output) {
    bool is_native = !build->request->bytecode;
    Buffer *file = &build->packed;
    Buffer *object = is_native ? build->native.shards.items : &build->bytecode.image;
    build->native.shards.count = 0; // so that it is not linked with the C code
    PluginTrailer trailer = {.is_native = is_native, .version = PLUGIN_VERSION};
    if (build->c_files.count + build->link_options.count > 0) {
        add_c_code(build, file);
        trailer.object_offset = file->length;
    }
    buffer_add(file, object->bytes, object->length);
    buffer_free(object);
    trailer.manifest_offset = file->length;
    trailer.manifest_bytes = build->manifest.length;
    buffer_add(file, build->manifest.bytes, build->manifest.length);
    buffer_add(file, &trailer, offsetof(PluginTrailer, checksum));
    object_add_number(file, seal_make(file->bytes, file->length), sizeof trailer.checksum);
    buffer_add(file, PLUGIN_MAGIC, sizeof trailer.magic);
    file_write(build, output, file);
}
