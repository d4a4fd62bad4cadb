(* Weak sets and ephemeron tables against Hashtbl, with keys that all stay alive. Few hashes, some
   of them negative, make long buckets. *)
let random = Random.State.make [| 11 |]
let pick count = Random.State.int random count
let keys = Array.init 600 (fun i -> ref (i mod 400))

module Key = struct
  type t = int ref

  let equal a b = !a = !b
  let hash key = ((!key mod 150) - 20) * 7919
end

let count_faults name step =
  let faults = ref 0 in
  for round = 1 to 8000 do
    if round mod 2000 = 0 then Gc.full_major ();
    if not (step round) then incr faults
  done;
  Printf.printf "%s: %d faults\n" name !faults

module Pool = Weak.Make (Key)

let () =
  let pool = Pool.create 0 and model = Hashtbl.create 0 in
  count_faults "set" (fun _ ->
      let key = keys.(pick 600) in
      (match pick 4 with
      | 0 -> Pool.add pool key; Hashtbl.add model !key ()
      | 1 -> Pool.remove pool key; Hashtbl.remove model !key
      | _ -> Hashtbl.replace model !(Pool.merge pool key) ());
      List.length (Pool.find_all pool key) = List.length (Hashtbl.find_all model !key)
      && Pool.mem pool key = Hashtbl.mem model !key);
  Printf.printf "%b\n" (Pool.count pool = Hashtbl.length model)

let try_table (type k) name (module T : Ephemeron.S with type key = k) (make : unit -> k * 'a) =
  let table = T.create 0 and model = Hashtbl.create 0 in
  count_faults name (fun round ->
      let key, plain = make () in
      (match pick 4 with
      | 0 -> T.remove table key; Hashtbl.remove model plain
      | 1 -> T.replace table key round; Hashtbl.replace model plain round
      | _ -> T.add table key round; Hashtbl.add model plain round);
      T.find_all table key = Hashtbl.find_all model plain
      && T.find_opt table key = Hashtbl.find_opt model plain
      && T.length table = Hashtbl.length model)

let () =
  try_table "K1" (module Ephemeron.K1.Make (Key)) (fun () ->
      let key = keys.(pick 600) in
      (key, !key));
  try_table "K2" (module Ephemeron.K2.Make (Key) (Key)) (fun () ->
      let a = keys.(pick 8 * 75) and b = keys.(pick 8 * 75) in
      ((a, b), (!a, !b)));
  try_table "Kn" (module Ephemeron.Kn.Make (Key)) (fun () ->
      let parts = Array.init (pick 4) (fun _ -> keys.(pick 8 * 75)) in
      (parts, Array.map ( ! ) parts));
  ignore (Sys.opaque_identity keys)
