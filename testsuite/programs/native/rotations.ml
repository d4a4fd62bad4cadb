(* Rotations become one instruction, and an int32 is extended only where that is seen. *)

let[@inline] rotate32 x n = Int32.(logor (shift_left x n) (shift_right_logical x (32 - n)))
let[@inline] rotate64 x n = Int64.(logor (shift_right_logical x (64 - n)) (shift_left x n))

let[@inline never] show32 x y =
  let open Int32 in
  let sum = add x y in
  let chain = mul (add (logxor (rotate32 (mul sum 0x2c1b3c6dl) 15) y) 7l) 5l in
  let different = logor (shift_left x 5) (shift_right_logical y 27) in
  let uneven = logor (shift_left x 5) (shift_right_logical x 26) in
  Printf.printf "%lx %lx %lx %lx %lx %Ld %Ld %b\n" (rotate32 x 1) (rotate32 x 31) chain different
    uneven (Int64.of_int32 sum) (Int64.of_int32 (rotate32 sum 8)) (add (mul x y) 1l < 0l)

let[@inline never] show64 x =
  let open Int64 in
  let low = logand x 0xFFFF_FFFFL in
  let wide = logor (shift_left x 5) (shift_right_logical low 27) in
  Printf.printf "%Lx %Lx %Lx %Lx %Lx %b\n" (rotate64 x 1) (rotate64 x 45) wide
    (logand (mul (add low 3L) x) 0xFFFF_FFFFL) (mul low low) (add x 5L = 4L)

let[@inline never] classify = function
  | '"' | '\\' -> 1
  | '0' .. '9' -> 2
  | _ -> 0

let[@inline never] sparse = function -7 | 1000 -> 1 | 12 -> 2 | _ -> 0

let () =
  let samples = [ 0l; 1l; -1l; Int32.max_int; Int32.min_int; 0x12345678l; 0xfedcba98l ] in
  List.iter2 show32 samples (List.rev samples);
  List.iter show64 [ 0L; -1L; Int64.min_int; 0x0123_4567_89ab_cdefL; 0xfedc_ba98_7654_3210L ];
  String.iter (fun c -> print_int (classify c)) "\000!\"#/09:[\\]\255";
  List.iter (fun n -> print_int (sparse n)) [ min_int; -8; -7; -6; 11; 12; 13; 1000; max_int ];
  print_newline ()
