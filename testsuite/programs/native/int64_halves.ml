(* int64 where a 32-bit target has to carry between words, or pass two of them. *)

let numbers =
  Sys.opaque_identity
    [ 0L; 1L; -1L; 0x7FFF_FFFFL; 0x8000_0000L; 0xFFFF_FFFFL; 0x1_0000_0000L; -0x8000_0001L;
      0x1234_5678_9ABC_DEF1L; 0x20_0000_0000_0001L; Int64.max_int; Int64.min_int ]

let mix sum x = Int64.(add (mul sum 1_000_003L) (logxor x (shift_right_logical x 29)))
let of_bool b = if b then 1L else 0L

let[@inline] pairs name f =
  let sum = ref 0L in
  List.iter (fun a -> List.iter (fun b -> sum := mix !sum (f a b)) numbers) numbers;
  Printf.printf "%s %016Lx\n" name !sum

external swap : int64 -> int64 = "%bswap_int64"

let () =
  let open Int64 in
  pairs "add" add;
  pairs "sub" sub;
  pairs "mul" mul;
  pairs "div" (fun a b -> if b = 0L then a else add (div a b) (rem a b));
  pairs "bits" (fun a b -> logxor (logand a b) (logor (swap a) b));
  pairs "order" (fun a b -> mix (of_bool (a < b)) (mix (of_bool (a <= b)) (of_bool (a > b || a = b))));
  pairs "compare" (fun a b -> of_int (compare a b + (3 * unsigned_compare a b)));
  pairs "shift" (fun a b ->
      let n = to_int (logand b 63L) in
      mix (shift_left a n) (mix (shift_right a n) (shift_right_logical a n)));
  pairs "shift by constants" (fun a b ->
      mix (logxor (shift_left a 5) (shift_left b 37)) (logxor (shift_right a 32) (shift_right b 9))
      |> add (shift_right_logical a 63));
  pairs "floats" (fun a b -> mix (bits_of_float (to_float a)) (of_float (to_float b /. 3.)));
  pairs "int32" (fun a b -> of_int32 (Int32.mul (to_int32 a) (to_int32 (shift_right b 16))));
  pairs "unaligned" (fun a b ->
      let bytes = Bytes.make 12 '.' in
      Bytes.set_int64_le bytes 1 a;
      Bytes.set_int64_be bytes 4 b;
      Bytes.get_int64_le bytes 2)
