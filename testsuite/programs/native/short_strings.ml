(* Short strings are made and copied without C, and by other code for each class of lengths. *)

let failures = ref 0
let check holds = if not holds then incr failures
let pattern () = Bytes.init 80 (fun i -> Char.chr (128 + i))

(* Moves bytes within one block, so that the two runs overlap in every way. *)
let[@inline] try_blit length blit =
  for from = 0 to 35 do
    for into = 0 to 35 do
      let moved = pattern () and before = pattern () in
      blit moved from moved into length;
      let source i = if i >= into && i < into + length then i - into + from else i in
      check (moved = Bytes.init 80 (fun i -> Bytes.get before (source i)))
    done
  done

let[@inline] try_constant length =
  try_blit length (fun a from b into _ -> Bytes.unsafe_blit a from b into length)

let report title =
  Printf.printf "%s: %d failures\n" title !failures;
  failures := 0

let () =
  for length = 0 to 34 do
    try_blit length Bytes.blit
  done;
  report "blits";
  try_constant 0; try_constant 1; try_constant 2; try_constant 3; try_constant 4;
  try_constant 5; try_constant 7; try_constant 8; try_constant 9; try_constant 15;
  try_constant 16; try_constant 17;
  report "blits of constant lengths";
  for length = 0 to 2100 do
    let made = Bytes.make length 'x' in
    check (Bytes.length made = length);
    check (Obj.size (Obj.repr made) = 1 + (length / (Sys.word_size / 8)));
    check (made = Marshal.from_string (Marshal.to_string made []) 0)
  done;
  check (try ignore (Bytes.create (Sys.opaque_identity (-1))); false with Invalid_argument _ -> true);
  report "new strings"
