#include "compiler/link/machines.h"

#include "compiler/native/amd64/amd64.h"
#include "compiler/native/risc/arm/arm.h"
#include "compiler/native/risc/arm64/arm64.h"
#include "config.h"

static const Machine machines[] = {
    {"amd64", &amd64_target, 8, "x86_64-linux-gnu", "qemu-x86_64"},
    {"arm64", &arm64_risc.target, 8, "aarch64-linux-gnu", "qemu-aarch64"},
    {"arm", &arm_risc.target, 4, "arm-linux-gnueabihf", "qemu-arm"},
};

const Machine *machine_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        if (strcmp(machines[i].name, name ? name : CRIA_HOST_TARGET) == 0)
            return &machines[i];
    return NULL;
}

bool machine_is_host(const Machine *machine) {
    return machine == machine_named(NULL);
}

const char *machine_tool(Arena *arena, const Machine *machine, const char *tool) {
    if (!machine_is_host(machine))
        return arena_printf(arena, "%s-%s", machine->triple, tool);
    return strcmp(tool, "gcc") == 0 ? "cc" : tool;
}
