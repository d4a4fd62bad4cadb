(* Each call on a channel is atomic, even when the buffer fills in the middle of it. *)
let path = Filename.temp_file "shared" ".log"
let in_threads work = List.iter Thread.join (List.map (Thread.create work) [ 'a'; 'b'; 'c' ])
let is_whole line = String.length line = 9999 && String.for_all (( = ) line.[0]) line

let write output =
  Out_channel.with_open_bin path (fun channel ->
      in_threads (fun letter ->
          for _ = 1 to 100 do
            output channel (String.make 9999 letter)
          done))

let () =
  write (fun channel line -> output_string channel (line ^ "\n"));
  let lines = In_channel.with_open_bin path In_channel.input_lines in
  Printf.printf "%d whole lines\n" (List.length (List.filter is_whole lines));
  write output_value;
  let whole = Atomic.make 0 in
  In_channel.with_open_bin path (fun channel ->
      in_threads (fun _ ->
          try
            while true do
              if is_whole (input_value channel) then Atomic.incr whole
            done
          with End_of_file -> ()));
  Printf.printf "%d whole values\n" (Atomic.get whole);
  Sys.remove path
