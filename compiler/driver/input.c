#include "compiler/driver/input.h"

#include "compiler/ppx/preprocess.h"

SyntaxTree *input_parse(Build *build, const SourceUnit *source, bool is_interface) {
    const BuildRequest *request = build->request;
    const ModuleFiles *files = &source->files;
    const char *path = is_interface ? files->interface : files->implementation;
    const char *text = is_interface ? files->interface_text : files->implementation_text;
    SyntaxInput input = {.path = path,
                         .name = source->unit.is_library ? basename(path) : path,
                         .text = text,
                         .is_interface = is_interface,
                         .is_library = source->unit.is_library,
                         .dialect = request->syntax,
                         .preprocessor = text ? NULL : request->preprocessor,
                         .rewriters = request->rewriters,
                         .tool = request->tool ? request->tool : "cria",
                         .include_folders = request->include_folders,
                         .opens = request->opens,
                         .for_pack = request->for_pack,
                         .recursive_types = request->recursive_types,
                         .unboxed_types = request->unboxed_types};
    return preprocess_and_parse(
        (TreeContext){&build->front_arena, &build->names, &build->diagnostics}, &input);
}
