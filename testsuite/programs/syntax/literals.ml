(* A comment (* nests *), and may hold "*)", '"', {id|*)|id} and an apostrophe's quote. *)
(**)
let () =
  List.iter (Printf.printf "%d ") [ 0x7f_F; 0o17; 0B101; 1_000; -0x1 ];
  Printf.printf "%ld %ld %Ld %nd\n" 0xFFFF_FFFFl (-2147483648l) 0x8000_0000_0000_0000L 12n;
  List.iter (Printf.printf "%h ") [ 1.; 1e3; 1_0.2_5E-1; 0x1.8p1; 0xFp-2; -0. ];
  List.iter (Printf.printf "%C ") [ '\''; '"'; '\\'; '\065'; '\x41'; '\o101'; '\ '; '\b' ];
  List.iter (Printf.printf "\n%S")
    [ "a\
       b"; "\u{e9}\u{1F42B}"; "two
lines"; {|\n"|}; {x||}|x}; "\000\255" ]

let \#let = 1 and x' = 2 and été = 3
let add ~\#in ?(\#to = 10) () = \#in + \#to
let () = Printf.printf "\n%d\n" (add ~\#in:(\#let + x' + été) ())

# 100 "other.ml"
let () = print_endline __LOC__
