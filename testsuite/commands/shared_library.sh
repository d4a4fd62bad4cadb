# A C program starts OCaml code that is a shared library, and calls it.
# shellcheck source=testsuite/toolchain.sh
. "$TESTSUITE/toolchain.sh"

cat >sums.ml <<'END'
external double : int -> int = "twice"
let kept = ref []
let sum n =
  kept := List.init n (fun i -> Some (double i));
  Gc.full_major ();
  List.fold_left (fun total item -> total + Option.get item) 0 !kept
let () =
  Printf.printf "started with %s\n%!" Sys.argv.(1);
  at_exit (fun () -> print_string "ended\n");
  Callback.register "sum" sum
END
cat >twice.c <<'END'
#include <caml/mlvalues.h>
value twice(value n) { return Val_long(2 * Long_val(n)); }
END
cat >main.c <<'END'
#include <caml/callback.h>
#include <stdio.h>
int main(int count, char **arguments) {
    caml_startup(arguments);
    printf("%ld\n", (long)Long_val(caml_callback(*caml_named_value("sum"), Val_long(100000))));
    fflush(stdout);
    caml_shutdown();
    return count != 2;
}
END
ocamlopt -output-complete-obj -runtime-variant _pic twice.c sums.ml -o libsums.so
cc -fPIE -pie -I "$(ocamlc -where)" main.c -L . -lsums -o main
export LD_LIBRARY_PATH=$PWD
expected=$'started with this\n9999900000\nended'
prints "$expected" ./main this
if grep -q 'CRIA_MEMPROF_ENABLED 1' "$BUILD/config.h"; then
  MEMTRACE=trace.ctf MEMTRACE_RATE=1e-2 prints "$expected" ./main this
  "$CRIA" report trace.ctf | grep -F 'sums.ml:4'
fi
