(* What the library promises across domains. *)
let in_domains count work = List.map Domain.join (List.init count (fun i -> Domain.spawn (fun () -> work i)))
let say name holds = Printf.printf "%s: %b\n" name holds

(* Neither of these loops would end if the domains took turns only at allocations. *)
let () =
  let turn = Atomic.make 0 in
  ignore (in_domains 2 (fun me -> while Atomic.get turn <> me do () done; Gc.minor (); Atomic.incr turn));
  let counter = Atomic.make 0 in
  ignore (in_domains 4 (fun _ -> for _ = 1 to 50_000 do Atomic.incr counter done));
  say "atomic" (Atomic.get counter = 200_000)

let () =
  let forced = Atomic.make 0 in
  let values = Array.init 2000 (fun i -> lazy (Atomic.incr forced; i)) in
  ignore (in_domains 3 (fun _ -> Array.iter (fun v -> try ignore (Lazy.force v) with Lazy.Undefined -> ()) values));
  say "lazy" (Atomic.get forced = 2000)

let () =
  let ids = List.concat (in_domains 3 (fun _ -> List.init 2000 (fun _ -> Oo.id (object end)))) in
  say "object ids" (List.length (List.sort_uniq compare ids) = 6000)

let () =
  let path, channel = Filename.open_temp_file "domains" ".log" in
  let line i = String.make 50 (Char.chr (97 + i)) in
  ignore (in_domains 3 (fun i -> for _ = 1 to 2000 do output_string channel (line i ^ "\n") done));
  close_out channel;
  let lines = In_channel.with_open_bin path In_channel.input_lines in
  Sys.remove path;
  say "channels" (List.length lines = 6000 && List.sort_uniq compare lines = List.init 3 line)

let () =
  let saved = Atomic.make false in
  let save () = Thread.delay 0.02; Atomic.set saved true in
  ignore (in_domains 1 (fun _ -> Thread.create save ()));
  say "join waits for threads" (Atomic.get saved);
  say "indices are used again" (in_domains 1 (fun _ -> Domain.self_index ()) = [ 1 ])

let () =
  let own_domain () =
    let here = Domain.self () and ran_in = ref None in
    Gc.finalise_last (fun () -> ran_in := Some (Domain.self ())) (ref (Sys.opaque_identity 0));
    while !ran_in = None do Gc.full_major () done;
    !ran_in = Some here
  in
  say "finalisers" (List.for_all Fun.id (in_domains 2 (fun _ -> own_domain ())))

let () =
  let has_run = Atomic.make false in
  let register _ = Gc.finalise (fun _ -> Atomic.set has_run true) (ref (Sys.opaque_identity 0)) in
  let outlive _ =
    ignore (in_domains 1 register);
    let deadline = Unix.time () +. 300. in
    while not (Atomic.get has_run || Unix.time () > deadline) do Gc.full_major () done;
    Atomic.get has_run
  in
  say "finalisers of a domain that has ended" (in_domains 1 outlive = [ true ])

let () =
  let size _ = (Gc.get ()).minor_heap_size in
  let usual = size () in
  let with_own_size _ =
    Gc.set { (Gc.get ()) with minor_heap_size = 1 };
    size () < usual && size () mod 512 = 0 && in_domains 1 size = [ usual ]
  in
  say "the size of the minor heap is a domain's own" (in_domains 1 with_own_size = [ true ])

(* A profile samples in the domain that started it, and in the children of that. *)
let () =
  let samples = Atomic.make 0 and go = Atomic.make false in
  let allocate () = ignore (Sys.opaque_identity (Array.make 77 0)) in
  let alloc_minor (block : Gc.Memprof.allocation) = if block.size = 77 then Atomic.incr samples; None in
  let outsider = Domain.spawn (fun () -> while not (Atomic.get go) do Domain.cpu_relax () done; allocate ()) in
  ignore (Gc.Memprof.start ~sampling_rate:1. { Gc.Memprof.null_tracker with alloc_minor });
  Atomic.set go true;
  Domain.join outsider;
  ignore (in_domains 2 (fun _ -> allocate ()));
  ignore (in_domains 1 (fun _ -> Gc.Memprof.stop ()));
  allocate ();
  say "profiles" (Atomic.get samples = 2)

let () = try ignore (Unix.fork ()) with Failure message -> print_endline message
