# C runs on its thread's own stack, and OCaml's stacks take memory only as they are used.
cat >stub.c <<'C'
#define _GNU_SOURCE
#include <caml/callback.h>
#include <pthread.h>
static __thread char scratch[256 << 10]; // glibc takes this from each thread's stack
value on_own_stack(value index) {
    pthread_attr_t attributes;
    void *low;
    size_t bytes;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &low, &bytes);
    return Val_bool((size_t)((char *)&attributes - (char *)low) < bytes + scratch[Int_val(index)]++);
}
value call_back(value function) { return caml_callback(function, Val_unit) + 2; }
C
cat >main.ml <<'ML'
external on_own_stack : int -> bool = "on_own_stack"
external call_back : (unit -> int) -> int = "call_back"
type _ Effect.t += Pause : unit Effect.t
let check () = assert (try on_own_stack 1 with effect Pause, _ -> false)
let rec through_c () = call_back through_c
let () =
  check ();
  List.iter Thread.join (List.init 10 (fun _ -> Thread.create (fun () -> check (); Thread.delay 0.05) ()));
  (try ignore (through_c ()) with Stack_overflow -> print_endline "overflow");
  (* Together, these dropped stacks would take twice the limit. *)
  let rec deep n = if n = 0 then (Effect.perform Pause; 0) else 1 + deep (n - 1) in
  for _ = 1 to 1500 do ignore (try deep 20_000 with effect Pause, _ -> 0) done
ML
for engine in '' --bytecode; do
  "$CRIA" build ${engine:+"$engine"} -o main main.ml stub.c
  [ "$(ulimit -s 8192 -d 300000 && ./main 2>&1)" = overflow ]
done

# Nor does a domain take much more than its thread's stack.
cat >domains.ml <<'ML'
let gate = Mutex.create ()
let spawn _ = Domain.spawn (fun () -> Mutex.protect gate ignore)
let () = List.iter Domain.join (Mutex.protect gate (fun () -> List.init 8 spawn))
ML
"$CRIA" build -o domains domains.ml
(ulimit -s 8192 -d 250000 && ./domains)
