(* Division by a constant becomes shifts and multiplications. It must agree with division by the
   same number when that is not known. The output is the same at any word size. *)

let hide = Sys.opaque_identity
let cases = ref 0
let check name agrees = incr cases; if not agrees then print_endline ("wrong: " ^ name)

let ints =
  let near n = [ n - 1; n; n + 1; -n - 1; -n; 1 - n ] in
  List.concat_map near [ 1; 7; 10; 1000; 65_536; 1_000_003; max_int / 3; max_int / 7 * 7; max_int ]

let[@inline] int d =
  let agrees n = n / d = n / hide d && n mod d = n mod hide d in
  let masked n = (n land 0xFFFF) / d = hide (n land 0xFFFF) / hide d in
  let shifted n = (n lsr 3) mod d = hide (n lsr 3) mod hide d in
  List.iter (fun n -> check (Printf.sprintf "%d by %d" n d) (agrees n && masked n && shifted n)) ints

let int64s = Int64.[ min_int; succ min_int; max_int; pred max_int; 0x1_0000_0000L ] @ List.map Int64.of_int ints

let[@inline] int64 d =
  let agrees n = Int64.(div n d = div n (hide d) && rem n d = rem n (hide d)) in
  List.iter (fun n -> check (Printf.sprintf "%Ld by %Ld" n d) (agrees n)) int64s

let[@inline] int32 d =
  let agrees n = Int32.(div n d = div n (hide d) && rem n d = rem n (hide d)) in
  List.iter (fun n -> check (Printf.sprintf "%ld by %ld" n d) (agrees n))
    (Int32.min_int :: Int32.max_int :: List.map Int32.of_int ints)

let () =
  int 1; int (-1); int 2; int (-2); int 3; int (-3); int 7; int 10; int 641; int 4096;
  int 1_000_003; int 0x3FFF_FFFF; int max_int; int min_int;
  int64 1L; int64 (-1L); int64 2L; int64 3L; int64 (-7L); int64 1_000_000_007L;
  int64 Int64.max_int; int64 Int64.min_int;
  int32 (-1l); int32 3l; int32 (-8l); int32 Int32.max_int; int32 Int32.min_int;
  Printf.printf "%d cases\n" !cases;
  Printf.printf "%Ld %Ld %ld\n" (Int64.div Int64.min_int (hide (-1L)))
    (Int64.rem Int64.min_int (hide (-1L))) (Int32.div Int32.min_int (hide (-1l)))

(* Whether a power of two divides a number is in its low bits. *)
let () =
  for n = -9 to Sys.opaque_identity 9 do
    let wide = Int64.of_int n in
    List.iter (fun holds -> print_char (if holds then 'y' else 'n'))
      [ n mod 2 = 0; n mod 4 <> 0; n mod 2 = 1; n mod 6 = 0; n mod -4 = 0; Int64.rem wide 8L = 0L ];
    print_char ' '
  done;
  print_newline ()
