# SIGUSR1 dumps: what they count, and that they disturb nothing.
cat >keeper.ml <<'ML'
let rec hoard n rest = if n = 0 then rest else hoard (n - 1) (n :: rest)
let rec litter n rest = if n = 0 then rest else litter (n - 1) (n :: rest)
let kept = hoard 1000 []
let () = ignore (Sys.opaque_identity (litter 5000 []))
let noticed = ref false

let dump () =
  noticed := false;
  Unix.kill (Unix.getpid ()) Sys.sigusr1;
  while not !noticed do () done

let () =
  Sys.set_signal Sys.sigusr1 (Signal_handle (fun _ -> noticed := true));
  dump ();
  if Unix.fork () = 0 then dump () else ignore (Unix.wait ())
ML
"$CRIA" build -o keeper keeper.ml

# At rate 1 the counts are exact. The child of a fork dumps too.
CRIA_MEMPROF=1,1,1000 ./keeper
[ "$(grep -c '^   3000 | keeper.ml:1 61-72$' memory_profile)" = 2 ]
[ "$(grep -c ' | Total samples$' memory_profile)" = 2 ]
[ "$(grep -cE '^-{47}$' memory_profile)" = 2 ]
[ "$(grep -c 'keeper.ml:2' memory_profile)" = 0 ]

for setting in fast 2 1e-4,deep 1e-4,20,100,5; do
  CRIA_MEMPROF=$setting ./keeper 2>warning
  grep -q "CRIA_MEMPROF is \"$setting\"" warning
done

rm memory_profile
mkdir memory_profile
CRIA_MEMPROF=1 ./keeper 2>warning
grep -q 'cannot write memory_profile' warning
