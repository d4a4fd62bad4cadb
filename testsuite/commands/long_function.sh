# In a function of megabytes, branches reach their targets and their slow paths on both ARM targets,
# and a sample blames the right line.
[ -n "$CROSS_TARGETS" ] || { echo "no runtime for another machine is built"; exit 77; }
steps=12000
{
  echo 'let kept = ref [] and table = Array.make 8 1'
  echo 'let[@inline never] long n = for round = 1 to 2 do'
  for ((i = 1; i <= steps; i++)); do
    echo "  if table.(n land 7) + round > n - $i then kept := (n + $i) :: (if n > 0 then [] else !kept);"
  done
  cat <<'END'
  () done
let () =
  let lines = ref [] and one = Array.length Sys.argv in
  let note (sample : Gc.Memprof.allocation) =
    let slots = Option.get (Printexc.backtrace_slots sample.callstack) in
    lines := (Option.get (Printexc.Slot.location slots.(0))).line_number :: !lines;
    None
  in
  ignore (Gc.Memprof.start ~sampling_rate:1. { Gc.Memprof.null_tracker with alloc_minor = note });
  long one;
  Gc.Memprof.stop ();
  Printf.printf "%d %d %d\n" (List.length !lines) (List.hd !lines) (List.hd !kept)
END
} >long.ml
expected="$((2 * steps)) $((steps + 2)) $((steps + 1))"
for target in $CROSS_TARGETS; do
  [ "$("$CRIA" run --target "$target" long.ml)" = "$expected" ]
done
