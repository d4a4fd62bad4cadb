let add a b = a + b
let scale ?(by = 2) ~value = by * value

let () =
  let unused = 1 in
  add 1 2;
  ignore (add 1);
  ignore (scale ~by:1 ~value:2)

let stop () =
  failwith "early";
  print_newline ()

let[@warning "-10"] quiet () = add 1 2; ()

include struct let _ = let spare = 1 in () end [@@warning "-26"]
