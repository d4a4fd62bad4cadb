(* What is assigned under a handler keeps its value wherever it can be seen after a raise. *)
let fail_if condition = if Sys.opaque_identity condition then raise Exit [@@inline never]

let only_inside () =
  let n = ref 0 in
  try
    while true do
      incr n;
      print_int !n;
      fail_if (!n = 3)
    done
  with Exit -> print_newline ()

let entered_again () =
  let n = ref 0 in
  for _ = 1 to 3 do
    try
      incr n;
      print_int !n;
      fail_if true
    with Exit -> ()
  done;
  print_newline ()

let in_the_next_try () =
  let n = ref 0 in
  (try incr n; fail_if true; incr n with Exit -> ());
  try print_int !n; fail_if true with Exit -> print_newline ()

let in_the_outer_try () =
  let n = ref 0 in
  try
    (try incr n; fail_if true; incr n with Exit -> ());
    print_int !n;
    fail_if true
  with Exit -> print_newline ()

let () = List.iter (fun test -> Sys.opaque_identity test ()) [ only_inside; entered_again; in_the_next_try; in_the_outer_try ]
