(* A data race can leave a container's fields out of step. These are put so by hand. *)
let forge container field (n : int) = Obj.set_field (Obj.repr container) field (Obj.repr n)
let attempt work = print_endline (try work () with Invalid_argument _ -> "refused")

(* One domain has reset the buffer, while another has noted the size that it grew to. *)
let () =
  let buffer = Buffer.create 8 in
  forge buffer 1 256;
  attempt (fun () -> Buffer.add_string buffer "past the end"; Buffer.contents buffer);
  Buffer.reset buffer;
  forge buffer 2 100;
  attempt (fun () -> let copy = Buffer.create 8 in Buffer.add_buffer copy buffer; "copied")

(* One has cleared the array, while another has counted its new element. *)
let () =
  let array = Dynarray.of_list [ "a"; "b" ] in
  Dynarray.clear array;
  forge array 0 1;
  let shown element = if Obj.is_int (Obj.repr element) then "not a string" else element in
  attempt (fun () -> shown (Dynarray.get array 0));
  attempt (fun () -> shown (List.hd (Dynarray.to_list array)));
  attempt (fun () -> shown (Dynarray.pop_last array))
