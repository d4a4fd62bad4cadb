# More arguments than the mutator state holds, and blocks and closures too large to be young.
width=280
each() { for ((i = 1; i <= width; i++)); do printf '%s' "${1//N/$i}"; done; }
cat >wide.ml <<ML
let[@inline never] sum $(each ' xN') = 0 $(each ' + N * String.length xN')
let[@inline never] run text =
  $(each 'let vN = text ^ "N" in ')
  let cells = [| $(each 'vN; ') |] and floats = [| $(each 'float (String.length vN); ') |] in
  let later = Sys.opaque_identity (fun () -> sum $(each ' vN')) in
  Gc.minor ();
  let unknown = Sys.opaque_identity sum in
  Printf.printf "%d %d %s %g" (later ()) (unknown $(each ' vN')) cells.(99) floats.(279)
let () = run (Sys.opaque_identity "v")
ML
expected='152365 152365 v100 4'
[ "$(CRIA_RUNTIME=debug "$CRIA" run --verify wide.ml)" = "$expected" ]
for target in $CROSS_TARGETS; do
  [ "$("$CRIA" run --target "$target" wide.ml)" = "$expected" ]
done
