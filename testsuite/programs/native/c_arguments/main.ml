external mixed :
  (int[@untagged]) -> (int64[@unboxed]) -> (float[@unboxed]) -> (int32[@unboxed]) ->
  (int64[@unboxed]) -> (int[@untagged]) -> (int64[@unboxed]) -> (int[@untagged]) ->
  (int[@untagged]) -> (int[@untagged]) -> (int64[@unboxed]) -> (int64[@unboxed])
  = "test_mixed_bytecode" "test_mixed"

external last_two :
  int -> int -> int -> int -> int -> int -> int -> int -> string -> string -> int * string * string
  = "test_last_two_bytecode" "test_last_two"

let () =
  Printf.printf "%Ld\n" (mixed 1 0x2_0000_0000L 3. (-4l) (-5L) 6 0x7_0000_0001L 8 9 10 0xB_0000_0000L);
  let total = ref 0 in
  for n = 1 to 100_000 do
    let kept = string_of_int n in
    let sum, i, j = last_two 1 2 3 4 5 6 7 8 kept (kept ^ "!") in
    total := !total + sum + String.length i + String.length j + String.length kept
  done;
  Printf.printf "%d\n" !total
