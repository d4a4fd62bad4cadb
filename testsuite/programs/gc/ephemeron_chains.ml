(* A chain of ephemerons, made in any order, lives as far as its keys lead. It is long enough that
   marking it in rounds would never end. *)
let length = 100_000
let first = ref (ref 0)

let[@inline never] make_links () =
  let keys = Array.init (length + 1) ref and order = Array.init length Fun.id in
  let links = Array.make length None in
  Array.shuffle ~rand:Random.int order;
  Array.iter (fun i -> links.(i) <- Some (Ephemeron.K1.make keys.(i) keys.(i + 1))) order;
  first := keys.(0);
  links

let rec follow links key =
  match if !key < length then links.(!key) else None with
  | Some link -> follow links (Option.get (Ephemeron.K1.query link key))
  | None -> key

let () =
  let links = make_links () and last = Weak.create 1 in
  Gc.full_major ();
  Weak.set last 0 (Some (follow links !first));
  Gc.full_major ();
  Printf.printf "%d, kept %b\n" !(follow links !first) (Weak.check last 0);
  links.(length / 2) <- None;
  Gc.full_major ();
  Printf.printf "%d, kept %b\n" !(follow links !first) (Weak.check last 0)
