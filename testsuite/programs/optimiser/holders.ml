(* What holds a block when the optimiser has done away with its holder, or with the call that took
   it. Each line says whether the block was alive. *)
let hide = Sys.opaque_identity
let use x = ignore (hide x)
let collect () = Gc.full_major (); Gc.full_major ()
let closed = ref false

let[@inline never] watch block =
  collect ();
  closed := false;
  Gc.finalise_last (fun () -> closed := true) block;
  block

let[@inline never] check name = collect (); Printf.printf "%s: %b\n" name (not !closed)
let run cases = List.iter (fun case -> hide case ()) cases
let watched () = watch (ref 1)

(* Closures that are only called from then on. *)
let counter step = let total = ref 0 in fun () -> total := !total + step; !total
let rec repeat f n = if n > 0 then (check "a specialised callee"; f n; repeat f (n - 1))

let () =
  run
    [ (fun () -> let k = hide 1 in let f x = use (x + k) in use (watch f); check "called"; f 1);
      (fun () ->
        let k = hide 1 in
        let f x = check "running"; use (x + k) in
        use (watch f); f 1);
      (fun () ->
        let k = hide 1 in
        let rec f x = if x > 0 then (check "looping"; use k; f (x - 1)) in
        use (watch f); f 2);
      (fun () -> let k = hide 1 in let f x = use (x + k) in use (watch f); repeat f 2);
      (fun () ->
        let k = hide 1 in
        let f x = use (x + k) in
        use (watch f);
        let g = hide (fun () -> f 1) in
        check "called by another"; g ());
      (fun () -> let f = counter (hide 1) in use (watch f); check "made in line"; use (f ()));
      (fun () ->
        let add a b c = a + b + c in
        let f = add (hide 1) in
        use (watch f); check "a partial application"; use (f 1 2));
      (fun () -> let k = hide 1 in let f x = use (x + k) in use (watch f); f 1; check "after its last call") ]

(* Parameters that are only passed along. *)
let rec pass r n = if n > 0 then (check "passed along"; pass r (n - 1))
let rec swap a b n = if n > 0 then (check "swapped"; swap b a (n - 1))
let rec even r n = if n > 0 then (check "passed to and fro"; odd r (n - 1))
and odd r n = if n > 0 then even r (n - 1)

let () =
  run
    [ (fun () -> pass (watched ()) (hide 2); check "after the loop");
      (fun () -> hide pass (watched ()) (hide 1));
      (fun () -> swap (watched ()) (ref 2) (hide 2));
      (fun () -> even (watched ()) (hide 3)) ]

(* Blocks that are never made. *)
let[@inline never] pair_up x y = let a = [| x; y |] in check "in a generic array"; use (Array.length a)

let () =
  run
    [ (fun () -> let a = [| watched (); ref 2 |] in check "in an array"; use (Array.length a));
      (fun () -> pair_up (watched ()) (ref 2));
      (fun () -> let p = ((((watched (), 1), hide 2), 3), hide 4) in check "deep in a tuple"; use (snd p));
      (fun () -> let l = [ ref 0; ref 1; ref 2; watched () ] in check "in a list"; use (List.hd l));
      (fun () -> let p = (ref (watched ()), hide 1) in check "in a reference"; use (snd p));
      (fun () ->
        let r = ref (watched ()) in
        let p = (r, hide 1) in
        r := ref 2; check "no longer in a reference"; use (snd p));
      (fun () ->
        let r = watched () in
        let p = ((fun () -> use r), hide 1) in
        check "in a closure"; use (snd p));
      (fun () -> let r = watched () in let p = (lazy (use r), hide 1) in check "in a lazy value"; use (snd p));
      (fun () ->
        let p = (watched (), hide 1) in
        if hide true then (check "in a tuple that another branch makes"; use (snd p)) else use p);
      (fun () ->
        let n () = hide (ref 0) in
        let a =
          [| n (); n (); n (); n (); n (); n (); n (); n (); n (); n (); n (); n (); n (); n (); n (); n (); n ();
             n (); n (); n (); n (); n (); n (); n (); n (); n (); n (); n (); n (); n (); n (); n (); n (); n ();
             watched () |]
        in
        check "in a long array"; use (Array.length a)) ]

(* Boxed integers that are passed raw. *)
let rec down x n = if n = 0 then Int64.to_int x else (check "an int64"; down x (n - 1) + 1)
let rec down32 x n = if n = 0 then Int32.to_int x else (check "an int32"; down32 x (n - 1) + 1)
let rec step x n = if n = 0 then Int64.to_int x else (check "stepped"; step (Int64.succ x) (n - 1))

(* Holding its box must not cost this a frame. *)
let rec bounce x n k =
  if n = 0 then Int64.to_int x else if n < 0 then bounce x 0 k + 1 else (use (hide k); k (Int64.succ x) (n - 1))

let rec back x n = if n land 0xFFFF = 1 then use (String.make 1 'a'); bounce x n (hide back)

let () =
  run
    [ (fun () -> use (down (watch (Int64.succ (hide 1L))) (hide 2)));
      (fun () -> use (down32 (watch (Int32.succ (hide 1l))) (hide 1)));
      (fun () -> use (step (watch (Int64.succ (hide 1L))) (hide 2)));
      (fun () ->
        Gc.set { (Gc.get ()) with stack_limit = 100_000 };
        Printf.printf "%d tail calls\n" (back (hide 0L) 1_000_000)) ]
