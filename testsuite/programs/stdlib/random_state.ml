(* Libraries take a state for a Bigarray of four words. *)
let () =
  let words (state : Random.State.t) : (int64, Bigarray.int64_elt, Bigarray.c_layout) Bigarray.Array1.t =
    Obj.magic state
  in
  let first = Random.State.make [| 1 |] and second = Random.State.make [| 2 |] in
  Bigarray.Array1.blit (words first) (words second);
  Printf.printf "%d %b\n" (Bigarray.Array1.dim (words first)) (Random.State.bits64 first = Random.State.bits64 second)

(* Cria 0.1.0 marshalled those words as bytes. Such a state goes on where it stopped. *)
let () =
  let state = Random.State.make [| 3 |] in
  let saved = Marshal.to_string (String.sub (Random.State.to_binary_string state) 5 32) [] in
  let old : Random.State.t = Marshal.from_string saved 0 in
  let draws state = List.init 4 (fun _ -> Random.State.int state 1000) in
  let goes_on = draws old = draws state in
  Random.set_state old;
  let is_copied = draws (Random.State.copy old) = draws (Random.State.copy state) in
  Printf.printf "%b %b %b\n" goes_on is_copied (Random.bits () = Random.State.bits state)
