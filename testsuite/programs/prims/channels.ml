let attempt name action =
  Printf.printf "%s: %s\n" name (try action () with error -> Printexc.to_string error)

let long_line = String.init 200_000 (fun i -> Char.chr (97 + (i mod 26)))

let () =
  let out = open_out_bin "data" in
  output_binary_int out (-2);
  output_string out (long_line ^ "\nshort\nlast");
  attempt "position" (fun () -> string_of_int (pos_out out));
  seek_out out 4;
  output_char out 'A';
  close_out out;
  close_out out;
  flush out;
  attempt "closed" (fun () -> output_char out 'x'; "written");
  let input = open_in_bin "data" in
  attempt "integer" (fun () -> string_of_int (input_binary_int input));
  attempt "length" (fun () -> string_of_int (in_channel_length input));
  attempt "long" (fun () -> string_of_bool (input_line input = "A" ^ String.sub long_line 1 199_999));
  let mark = pos_in input in
  for _ = 1 to 3 do attempt "line" (fun () -> input_line input) done;
  seek_in input mark;
  attempt "again" (fun () -> input_line input);
  seek_in input 5;
  attempt "start" (fun () -> really_input_string input 3);
  close_in input;
  attempt "closed" (fun () -> String.make 1 (input_char input));
  attempt "missing" (fun () -> ignore (open_in "no such file"); "opened");
  attempt "nul" (fun () -> string_of_bool (Sys.file_exists "data\000"));
  attempt "folder" (fun () -> input_line (open_in "."));
  attempt "full" (fun () -> let out = open_out "/dev/full" in output_char out 'x'; flush out; "flushed")

(* A channel that dies with unwritten bytes can still be flushed. *)
let[@inline never] abandon () = output_string (open_out "data") "kept"

let () =
  abandon ();
  Gc.full_major ();
  flush_all ();
  attempt "abandoned" (fun () -> In_channel.with_open_bin "data" In_channel.input_all);
  Sys.remove "data"

(* Every write to a closed channel fails, not just the first. *)
let () =
  let out = open_out "/dev/null" in
  close_out out;
  for _ = 1 to 2 do
    attempt "closed" (fun () -> output_char out 'x'; "written")
  done
