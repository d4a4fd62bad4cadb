(* Threads take turns, even one that never allocates, and their stacks are roots. *)
let () =
  let stop = Atomic.make false in
  let spinner = Thread.create (fun () -> while not (Atomic.get stop) do () done) () in
  Thread.delay 0.01;
  Atomic.set stop true;
  Thread.join spinner;
  print_endline "the spinner gave way"

let () =
  let results = Array.make 4 0 in
  let rec nest n = if n = 0 then (Thread.yield (); Gc.compact (); 0) else
      let mine = Sys.opaque_identity [ n ] in
      if n mod 50 = 0 then Thread.yield ();
      let below = nest (n - 1) in
      below + List.hd mine in
  List.init 4 (Thread.create (fun i -> results.(i) <- nest (500 * (i + 1)))) |> List.iter Thread.join;
  Array.iter (Printf.printf "%d\n") results

let () =
  Thread.set_uncaught_exception_handler (fun e -> print_endline ("handler: " ^ Printexc.to_string e));
  Thread.join (Thread.create failwith "lost");
  Thread.join (Thread.create raise Thread.Exit)

let () =
  let numbers = Event.new_channel () and words = Event.new_channel () in
  let ready = Semaphore.Binary.make false in
  let produce () =
    Semaphore.Binary.acquire ready;
    Event.sync (Event.send numbers 42);
    Event.sync (Event.send words "done")
  in
  let producer = Thread.create produce () in
  Printf.printf "poll: %b\n" (Event.poll (Event.receive numbers) = None);
  Semaphore.Binary.release ready;
  for _ = 1 to 2 do
    print_endline
      (Event.select
         [ Event.wrap (Event.receive numbers) string_of_int;
           Event.wrap_abort (Event.receive words) (fun () -> print_endline "no word") ])
  done;
  Thread.join producer
