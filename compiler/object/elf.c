// Writes an object as ELF. Its sections are the null one, the object's own in their order, the
// symbols, the names, and then the relocations of each section that has any.
#include "common/abi/plugin.h"
#include "compiler/object/object.h"

#include <elf.h>

enum {
    FIRST_SECTION = 1,
    SYMBOLS_SECTION = FIRST_SECTION + SECTION_COUNT,
    NAMES_SECTION,
    FIRST_RELOCATIONS_SECTION,
};

typedef struct {
    Object *object;
    Buffer file;
    Buffer names; // of both symbols and sections
    Elf64_Shdr headers[FIRST_RELOCATIONS_SECTION + SECTION_COUNT];
    uint16_t header_count;
    uint32_t symbol_count;
} Writer;

static uint32_t add_name(Writer *writer, const char *prefix, const char *name) {
    size_t start = writer->names.length;
    buffer_add_text(&writer->names, prefix);
    buffer_add(&writer->names, name, strlen(name) + 1);
    return (uint32_t)start;
}

static const char *section_name(const Writer *writer, SectionId section) {
    return object_symbol_at(writer->object, section)->name->text;
}

static void begin_section(Writer *writer, Elf64_Shdr *header) {
    object_align(&writer->file, header->sh_addralign);
    header->sh_offset = writer->file.length;
}

static void end_section(const Writer *writer, Elf64_Shdr *header) {
    header->sh_size = writer->file.length - header->sh_offset;
}

static void add_contents(Writer *writer, SectionId section) {
    static const struct {
        unsigned flags, alignment;
    } traits[SECTION_COUNT] = {
        [SECTION_CODE] = {SHF_ALLOC | SHF_EXECINSTR, 64},
        [SECTION_CONSTANTS] = {SHF_ALLOC, 32},
        [SECTION_DATA] = {SHF_ALLOC | SHF_WRITE, 8},
        [SECTION_UNWIND] = {SHF_ALLOC, 8},
    };
    Elf64_Shdr *header = &writer->headers[FIRST_SECTION + section];
    *header = (Elf64_Shdr){.sh_name = add_name(writer, "", section_name(writer, section)),
                           .sh_type = SHT_PROGBITS,
                           .sh_flags = traits[section].flags,
                           .sh_addralign = MAX(traits[section].alignment, 1U)};
    Buffer *bytes = object_bytes(writer->object, section);
    begin_section(writer, header);
    buffer_add(&writer->file, bytes->bytes, bytes->length);
    end_section(writer, header);
    buffer_free(bytes);
    if (section == SECTION_CODE)
        object_align(&writer->file, PLUGIN_PAGE_BYTES);
}

static ObjectReference *references_of(const Writer *writer, SectionId section, size_t *count) {
    const Buffer *references = &writer->object->sections[section].references;
    *count = references->length / sizeof(ObjectReference);
    return (ObjectReference *)references->bytes;
}

// Leaves the references that only a linker can fill in.
static void resolve_references(const Writer *writer, SectionId section) {
    size_t count, kept = 0;
    ObjectReference *references = references_of(writer, section, &count);
    for (size_t i = 0; i < count; i++)
        if (!object_resolve(writer->object, section, &references[i]))
            references[kept++] = references[i];
    buffer_truncate(&writer->object->sections[section].references, kept * sizeof *references);
}

static void add_symbol(Writer *writer, ObjectSymbol *symbol, unsigned binding, unsigned type) {
    bool is_defined = symbol->section != SECTION_UNDEFINED;
    Elf64_Sym entry = {
        .st_name = type == STT_SECTION ? 0 : add_name(writer, "", symbol->name->text),
        .st_info = (unsigned char)ELF64_ST_INFO(binding, type),
        .st_shndx = is_defined ? FIRST_SECTION + symbol->section : SHN_UNDEF,
        .st_value = symbol->offset,
        .st_size = symbol->size,
    };
    buffer_add(&writer->file, &entry, sizeof entry);
    symbol->file_index = writer->symbol_count++;
}

// The local ones must come first.
static void add_symbols(Writer *writer) {
    const Object *object = writer->object;
    Elf64_Shdr *header = &writer->headers[SYMBOLS_SECTION];
    *header = (Elf64_Shdr){.sh_name = add_name(writer, "", ".symtab"),
                           .sh_type = SHT_SYMTAB,
                           .sh_link = NAMES_SECTION,
                           .sh_addralign = 8,
                           .sh_entsize = sizeof(Elf64_Sym)};
    begin_section(writer, header);
    buffer_add(&writer->file, &(Elf64_Sym){0}, sizeof(Elf64_Sym));
    // Or tools would take the local symbols for those of the file that is linked before this one.
    Elf64_Sym file = {add_name(writer, "", "cria"), ELF64_ST_INFO(STB_LOCAL, STT_FILE), 0, SHN_ABS};
    buffer_add(&writer->file, &file, sizeof file);
    writer->symbol_count = 2;
    for (SymbolId id = 0; id < object->names.count; id++) {
        ObjectSymbol *symbol = object_symbol_at(object, id);
        if (id < SECTION_STACK_NOTE)
            add_symbol(writer, symbol, STB_LOCAL, STT_SECTION);
        else if (symbol->kind == SYMBOL_TABLE || symbol->kind == SYMBOL_FUNCTION)
            add_symbol(writer, symbol, STB_LOCAL,
                       symbol->kind == SYMBOL_FUNCTION ? STT_FUNC : STT_NOTYPE);
    }
    header->sh_info = writer->symbol_count;
    for (SymbolId id = 0; id < object->names.count; id++) {
        ObjectSymbol *symbol = object_symbol_at(object, id);
        if (symbol->kind == SYMBOL_EXPORTED || symbol->section == SECTION_UNDEFINED)
            add_symbol(writer, symbol, STB_GLOBAL, STT_NOTYPE);
    }
    end_section(writer, header);
}

static Elf64_Rela relocation_of(const Object *object, const ObjectReference *reference) {
    static const uint32_t types[] = {
        [ADDRESS_64] = R_X86_64_64,         [ADDRESS_32] = R_X86_64_32,
        [ADDRESS_32_SIGNED] = R_X86_64_32S, [ADDRESS_RELATIVE] = R_X86_64_PC32,
        [ADDRESS_CALLED] = R_X86_64_PLT32,
    };
    const ObjectSymbol *symbol = object_symbol_at(object, reference->symbol);
    int64_t addend = reference->addend + symbol->offset;
    if (symbol->section != SECTION_UNDEFINED)
        symbol = object_symbol_at(object, symbol->section);
    return (Elf64_Rela){reference->offset, ELF64_R_INFO(symbol->file_index, types[reference->kind]),
                        addend};
}

static void add_relocations(Writer *writer, SectionId section) {
    size_t count;
    const ObjectReference *references = references_of(writer, section, &count);
    if (count > 0) {
        Elf64_Shdr *header = &writer->headers[writer->header_count++];
        *header = (Elf64_Shdr){.sh_name = add_name(writer, ".rela", section_name(writer, section)),
                               .sh_type = SHT_RELA,
                               .sh_flags = SHF_INFO_LINK,
                               .sh_link = SYMBOLS_SECTION,
                               .sh_info = FIRST_SECTION + section,
                               .sh_addralign = 8,
                               .sh_entsize = sizeof(Elf64_Rela)};
        begin_section(writer, header);
        for (size_t i = 0; i < count; i++) {
            Elf64_Rela relocation = relocation_of(writer->object, &references[i]);
            buffer_add(&writer->file, &relocation, sizeof relocation);
        }
        end_section(writer, header);
    }
    buffer_free(&writer->object->sections[section].references);
}

static void add_names(Writer *writer) {
    Elf64_Shdr *header = &writer->headers[NAMES_SECTION];
    *header = (Elf64_Shdr){
        .sh_name = add_name(writer, "", ".strtab"), .sh_type = SHT_STRTAB, .sh_addralign = 1};
    begin_section(writer, header);
    buffer_add(&writer->file, writer->names.bytes, writer->names.length);
    end_section(writer, header);
    buffer_free(&writer->names);
}

static void add_headers(Writer *writer) {
    object_align(&writer->file, 8);
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_REL,
        .e_machine = EM_X86_64,
        .e_version = EV_CURRENT,
        .e_shoff = writer->file.length,
        .e_ehsize = sizeof(Elf64_Ehdr),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = writer->header_count,
        .e_shstrndx = NAMES_SECTION,
    };
    buffer_add(&writer->file, writer->headers, writer->header_count * sizeof(Elf64_Shdr));
    memcpy(writer->file.bytes, &header, sizeof header);
}

Buffer object_finish(Object *object) {
    Writer writer = {.object = object, .header_count = FIRST_RELOCATIONS_SECTION};
    buffer_add(&writer.file, &(Elf64_Ehdr){0}, sizeof(Elf64_Ehdr));
    buffer_add_char(&writer.names, '\0');
    for (SectionId section = 0; section < SECTION_COUNT; section++) {
        resolve_references(&writer, section);
        add_contents(&writer, section);
    }
    add_symbols(&writer);
    for (SectionId section = 0; section < SECTION_COUNT; section++)
        add_relocations(&writer, section);
    add_names(&writer);
    add_headers(&writer);
    buffer_free(&object->symbols);
    name_table_free(&object->names);
    return writer.file;
}
