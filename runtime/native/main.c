// The `main` of a native program.
#include "runtime/stack/entry.h"

extern const Program cria_program;

int main(int count CAMLunused, char **arguments) {
    native_start(arguments, &cria_program);
}
