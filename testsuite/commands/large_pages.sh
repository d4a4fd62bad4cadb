# Live data survives on kernels with 16 or 64 KiB pages, where madvise rounds its length up to a
# page. The stub applies that rule, so any machine will do.
cat >kernel.c <<'C'
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>
extern long __sysconf(int name);
static size_t page(void) { return strtoul(getenv("PAGE"), NULL, 10); }
long sysconf(int name) { return name == _SC_PAGESIZE ? (long)page() : __sysconf(name); }
int madvise(void *start, size_t length, int advice) {
    if ((uintptr_t)start % page() != 0)
        return errno = EINVAL, -1;
    return syscall(SYS_madvise, start, (length + page() - 1) / page() * page(), advice);
}
C
cat >main.ml <<'ML'
let text i = String.make 100 (Char.chr (65 + (i mod 26)))
let texts = Array.init 300_000 (fun i -> Some (text i))
let () =
  Gc.full_major ();
  Array.iteri (fun i _ -> if i / 1500 mod 8 <> 0 then texts.(i) <- None) texts;
  Gc.full_major ();
  Gc.full_major ();
  Array.iteri (fun i -> Option.iter (fun kept -> assert (kept = text i))) texts
ML
"$CRIA" build -o main main.ml kernel.c
for bytes in 4096 16384 65536; do PAGE=$bytes ./main; done
