#include "common/abi/bytecode.h"
#include "common/abi/seal.h"
#include "runtime/prims/plugins/plugin.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool plugin_fail(Plugin *plugin, PluginFailure failure, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(plugin->cause, sizeof plugin->cause, format, arguments);
    va_end(arguments);
    plugin->failure = failure;
    return false;
}

static bool is_none(Plugin *plugin) {
    return plugin_fail(plugin, PLUGIN_IS_NONE,
                       "it is no plugin of Cria's, or was cut short or stripped");
}

static bool map_file(Plugin *plugin) {
    struct stat status;
    plugin->descriptor = open(plugin->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (plugin->descriptor < 0 || fstat(plugin->descriptor, &status) != 0)
        return plugin_fail(plugin, PLUGIN_CANNOT_OPEN, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return plugin_fail(plugin, PLUGIN_CANNOT_OPEN, "it is not a file");
    if ((size_t)status.st_size < sizeof plugin->trailer)
        return is_none(plugin);
    plugin->file_bytes = (size_t)status.st_size;
    const char *file =
        mmap(NULL, plugin->file_bytes, PROT_READ, MAP_PRIVATE, plugin->descriptor, 0);
    if (file == MAP_FAILED)
        return plugin_fail(plugin, PLUGIN_CANNOT_OPEN, "%s", strerror(errno));
    plugin->file = file;
    return true;
}

static const char *fault_of(const Plugin *plugin) {
    const PluginTrailer *trailer = &plugin->trailer;
    size_t checked = plugin->file_bytes - sizeof *trailer + offsetof(PluginTrailer, checksum);
    if (!seal_holds(trailer->checksum, plugin->file, checked))
        return "it is damaged; build it again";
    if (trailer->version != PLUGIN_VERSION)
        return "another version of Cria made it; build it again";
    if (trailer->is_native && !plugin->is_native)
        return "it is native code, and this program is bytecode";
    if (!trailer->is_native && plugin->is_native)
        return "it is bytecode, and this program is native code";
    return NULL;
}

bool plugin_open(Plugin *plugin) {
    if (!map_file(plugin))
        return false;
    PluginTrailer *trailer = &plugin->trailer;
    memcpy(trailer, plugin->file + plugin->file_bytes - sizeof *trailer, sizeof *trailer);
    if (memcmp(trailer->magic, PLUGIN_MAGIC, sizeof trailer->magic) != 0)
        return is_none(plugin);
    const char *fault = fault_of(plugin);
    return !fault || plugin_fail(plugin, PLUGIN_CANNOT_OPEN, "%s", fault);
}

void plugin_close(Plugin *plugin) {
    if (plugin->file)
        munmap((void *)plugin->file, plugin->file_bytes);
    if (plugin->descriptor >= 0)
        close(plugin->descriptor);
}
