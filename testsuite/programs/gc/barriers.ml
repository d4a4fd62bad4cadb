(* Stores, blits and fills move the only pointers to blocks while marking is part way. *)
let size = 2000
let fresh n = Some (string_of_int n)
let left = Array.init size fresh and right = Array.make size None
let weak = Weak.create size
let total = Array.fold_left (fun sum -> function Some s -> sum + int_of_string s | None -> sum) 0

let () =
  Gc.set { (Gc.get ()) with minor_heap_size = 4096 };
  Array.iteri (Weak.set weak) left;
  let random = Random.State.make [| 7 |] in
  for round = 1 to 3000 do
    let first = Random.State.int random (size - 40) and count = Random.State.int random 40 in
    let saved = Array.sub left first count in
    Array.blit right first left first count;
    Array.fill right first count None;
    if round mod 3 = 0 then ignore (Gc.major_slice 500);
    Array.iteri
      (fun i item ->
        right.(first + i) <-
          (match item with
          | Some _ when i mod 4 = 0 -> Weak.get weak (first + i)
          | Some s when i mod 4 = 1 ->
              let copy = fresh (int_of_string s) in
              Weak.set weak (first + i) copy;
              copy
          | other -> other))
      saved
  done;
  Gc.full_major ();
  Printf.printf "%d\n" (total left + total right)
