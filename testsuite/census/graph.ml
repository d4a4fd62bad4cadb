(* Builds the heaps that oracle.py describes, one a line: the kinds of its blocks, then its edges
   as "FROM,FIELD,TO", where a root is a negative number. An ephemeron's fields are its key and its
   data. *)

type a = { mutable b : b; mutable c : c; mutable a : a }
and b = { mutable a : a; mutable all : c array; mutable weak : (a, b) Ephemeron.K1.t }
and c = { mutable a : a; mutable b : b; mutable text : bytes }

let first = ref (Obj.repr 0)
let second = ref (Obj.repr 0)
let third = ref (Obj.repr 0)
let none () = Obj.magic (Sys.opaque_identity 0)

let make = function
  | 'a' -> Obj.repr { b = none (); c = none (); a = none () }
  | 'b' -> Obj.repr { a = none (); all = none (); weak = none () }
  | 'c' -> Obj.repr { a = none (); b = none (); text = none () }
  | 'r' -> Obj.repr (Array.make 3 0)
  | 's' -> Obj.repr (Bytes.create 23)
  | _ -> Obj.repr (Obj.Ephemeron.create 1)

let connect kinds blocks from field target =
  let target = blocks.(target) in
  match from with
  | -1 -> first := target
  | -2 -> second := target
  | -3 -> third := target
  | _ when kinds.[from] <> 'e' -> Obj.set_field blocks.(from) field target
  | _ when field = 0 -> Obj.Ephemeron.set_key (Obj.obj blocks.(from)) 0 target
  | _ -> Obj.Ephemeron.set_data (Obj.obj blocks.(from)) target

let[@inline never] build line =
  match String.split_on_char ' ' line with
  | [] -> assert false
  | kinds :: edges ->
    let blocks = Array.init (String.length kinds) (fun i -> make kinds.[i]) in
    List.iter (fun edge -> Scanf.sscanf edge "%d,%d,%d" (connect kinds blocks)) edges

let () =
  try
    while true do
      build (read_line ());
      print_endline "ready"
    done
  with End_of_file -> ()
