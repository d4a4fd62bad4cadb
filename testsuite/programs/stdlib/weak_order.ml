(* A weak set that loses nothing has OCaml's size and order. One that does stays small. *)
module Words = Weak.Make (String)

let words = List.init 3000 string_of_int

let () =
  let set = Words.create 3 in
  words |> List.iteri @@ fun i word ->
  Words.add set word;
  if i mod 500 = 9 then begin
    let buckets, count, room, _, _, _ = Words.stats set and visited = ref 0 in
    let mix word hash = Hashtbl.hash (word, hash) in
    Words.iter (fun word -> visited := mix word !visited) set;
    Printf.printf "%d in %d of %d: %x %x\n" count buckets room !visited (Words.fold mix set 0)
  end

let () =
  let set = Words.create 3 in
  for i = 1 to 20_000 do
    Words.add set (string_of_int i);
    if i >= 100 then Words.remove set (string_of_int (i - 99))
  done;
  let buckets, _, _, _, _, _ = Words.stats set in
  Printf.printf "small: %b\n" (buckets < 200)
