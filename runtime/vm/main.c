// The `main` of a bytecode program.
#include "runtime/stack/entry.h"
#include "runtime/vm/load.h"

#include <fcntl.h>
#include <sys/auxv.h>

int main(int count, char **arguments) {
    int descriptor = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        descriptor = open((const char *)getauxval(AT_EXECFN), O_RDONLY | O_CLOEXEC);
    native_start(arguments, vm_load(descriptor, count > 0 ? arguments[0] : "the program"));
}
