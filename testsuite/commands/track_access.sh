# --track-access tells what was read from what was not, and how much of a block was used.
cat >use.ml <<'ML'
type point = { x : int; mutable y : int }
let ignored = List.init 1000 (fun x -> { x; y = x })
let summed = List.init 1000 (fun x -> { x; y = x })
let compared = List.init 1000 (fun x -> Some (Some x))
let buffers = List.init 10 (fun _ -> Bytes.create 8000)
let parts = List.init 10 (fun i -> Array.make 100 i)
let lexbuf = Lexing.from_string (String.make 8000 'x')
(* An automaton that moves from state 0 to the final state 1 on any character. *)
let tables = Lexing.{
  lex_base = "\000\000\255\255"; lex_backtrk = "\255\255\255\255"; lex_default = "\001\000\000\000";
  lex_trans = String.make 514 '\000'; lex_check = String.make 514 '\255'; lex_base_code = "";
  lex_backtrk_code = ""; lex_default_code = ""; lex_trans_code = ""; lex_check_code = ""; lex_code = "" }
let () =
  Gc.compact ();
  assert (Array.length (Array.concat parts) = 1000);
  for _ = 1 to 8000 do assert (Lexing.engine tables 0 lexbuf = 0) done;
  List.iter (fun point -> point.y <- 0) ignored;
  List.iter (fun buffer -> Bytes.blit_string "12345678" 0 buffer 792 8) buffers;
  print_int (List.fold_left (fun sum buffer -> sum + Bytes.get_uint8 buffer 0 land 0) 0 buffers);
  print_int (List.fold_left (fun sum point -> sum + point.x) 0 summed);
  print_int (Hashtbl.hash (List.map Hashtbl.hash compared) land 0)
ML

# The arguments are the emulator or `env`, then flags.
check() {
  "$CRIA" build --track-access "${@:2}" -o use use.ml
  [ "$(MEMTRACE=use.ctf MEMTRACE_RATE=1 "$1" ./use)" = 04995000 ]
  "$CRIA" report --format json use.ctf | python3 -c '
import json, sys
report = json.load(sys.stdin)
sites = report["user_sites"]
def access(line, start):
    return next(s["access"] for s in sites if (s["file"], s["line"], s["start_char"]) == ("use.ml", line, start))
assert access(2, 39)["never_read_bytes"] == 3000 * report["word_size"] / 8, access(2, 39)
assert access(2, 39)["writes"] > 0
assert access(3, 38)["never_read_bytes"] == 0
assert access(4, 45)["never_read_bytes"] == 0
assert access(6, 35)["never_read_bytes"] == 0
assert access(7, 13)["never_read_bytes"] < 1000, access(7, 13)
assert abs(access(5, 37)["usage_score"] - 0.1) < 0.005, access(5, 37)'
}

for flag in --verify --no-optimise --bytecode; do check env $flag; done
for target in $CROSS_TARGETS; do check "qemu-${target/arm64/aarch64}" --target "$target"; done
