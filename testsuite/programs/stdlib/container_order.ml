(* The shapes of trees and tables, and the order of callbacks, which programs can observe. *)

(* Each section prints a digest of its log; run with any argument to see the log itself. *)
let log = Buffer.create 4096
let note format = Printf.bprintf log format

let section name body =
  Random.init 42;
  Buffer.clear log;
  body ();
  if Array.length Sys.argv > 1 then print_string (Buffer.contents log);
  Printf.printf "%s: %s\n" name (Digest.to_hex (Digest.string (Buffer.contents log)))

let attempt f = try f () with exn -> note "%s" (Printexc.to_string exn)
let pick choices = List.nth choices (Random.int (List.length choices))
let phrase most parts = String.concat "" (List.init (Random.int most) (fun _ -> pick parts))

module S = Set.Make (Int)
module M = Map.Make (Int)

let shape name v =
  note "%s %s\n" name (Digest.to_hex (Digest.string (Marshal.to_string v [ No_sharing ])))

let numbers () = List.init (Random.int 60) (fun _ -> Random.int 100)
let seen x = note "%d," x; x

let () =
  section "sets" (fun () ->
      for _ = 1 to 150 do
        let a = S.of_list (numbers ()) and b = S.of_seq (List.to_seq (numbers ())) in
        let x = Random.int 100 in
        shape "build" (a, b, S.add x a, S.remove x b, S.split x a);
        shape "union" (S.union a b, S.union b a);
        shape "inter" (S.inter a b, S.diff a b);
        shape "filter" (S.filter (fun v -> seen v mod 3 > 0) a);
        shape "partition" (S.partition (fun v -> seen v mod 3 > 0) b);
        shape "map" (S.map (fun v -> seen v * 7 mod 50) a);
        shape "filter_map" (S.filter_map (fun v -> if seen v < x then Some (v * 3 mod 70) else None) a);
        shape "tests" (S.subset a b, S.subset (S.inter a b) b, S.disjoint a b, S.compare a b);
        shape "exists" (S.exists (fun v -> seen v = x) a);
        shape "seq" (List.of_seq (S.to_seq_from x a), List.of_seq (S.to_rev_seq a));
        shape "find" (S.find_first_opt (fun v -> v >= x) a, S.find_last_opt (fun v -> v <= x) a)
      done);
  section "maps" (fun () ->
      for _ = 1 to 150 do
        let make () = M.of_list (List.mapi (fun i k -> (k, i)) (numbers ())) in
        let a = make () in
        let b = make () and x = Random.int 100 in
        shape "build" (a, M.remove x b, M.split x a, M.update x (fun _ -> None) a);
        shape "merge" (M.merge (fun k l r -> if seen k mod 2 = 0 then l else r) a b);
        shape "union" (M.union (fun k l r -> if seen k mod 2 = 0 then Some (l - r) else None) a b);
        shape "filter_map" (M.filter_map (fun k v -> if seen k < x then Some v else None) a);
        shape "partition" (M.partition (fun k _ -> seen k mod 3 = 0) a);
        shape "map" (M.map seen a);
        shape "for_all" (M.for_all (fun k _ -> seen k <> x) a)
      done);
  section "tables" (fun () ->
      for _ = 1 to 20 do
        let table = Hashtbl.create (Random.int 40) in
        for i = 1 to 400 do
          let key = Random.int 150 in
          match Random.int 4 with
          | 0 -> Hashtbl.remove table key
          | 1 -> Hashtbl.replace table key i
          | _ -> Hashtbl.add table key i
        done;
        shape "table" table;
        Hashtbl.filter_map_inplace (fun k v -> if seen k mod 3 = 0 then None else Some (-v)) table;
        shape "copies" (Hashtbl.copy table, Hashtbl.rebuild table, Hashtbl.stats table);
        shape "all" (Hashtbl.find_all table 7, List.of_seq (Hashtbl.to_seq table))
      done);
  section "sorts" (fun () ->
      for _ = 1 to 300 do
        let list = numbers () and order a b = compare (a / 10) (b / 10) in
        let sorted sort = let a = Array.of_list list in sort order a; a in
        shape "heap" (sorted Array.sort);
        shape "merge" (sorted Array.stable_sort, List.sort order list, List.sort_uniq compare list)
      done);
  section "sequences" (fun () ->
      let traced n = Seq.init n seen in
      let show seq = Seq.iter (fun (a, b) -> note "(%d %d)" a b) seq; note "\n" in
      for n = 0 to 3 do
        for m = 0 to 3 do
          show (Seq.product (Seq.init n Fun.id) (Seq.init m Fun.id));
          show (Seq.zip (traced n) (traced m));
          show (Seq.zip (Seq.ints 0) (Seq.sorted_merge compare (traced n) (traced m)));
          show (Seq.zip (Seq.take n (Seq.cycle (traced m))) (Seq.drop n (traced 9)))
        done
      done);
  section "random" (fun () ->
      for i = 1 to 200 do
        note "%d %d %d %b %h " (Random.int i) (Random.bits ()) (Random.int_in_range ~min:(-i) ~max:i)
          (Random.bool ()) (Random.float 3.);
        note "%ld %Ld %ld %Ld " (Random.int32 0x6000_0000l) (Random.int64 0x6000_0000_0000_0000L)
          (Random.int32_in_range ~min:(-0x6000_0000l) ~max:0x6000_0000l)
          (Random.int64_in_range ~min:(-5L) ~max:Int64.max_int);
        note "%d %S\n" (Random.int_in_range ~min:(-0x3000_0000) ~max:0x3000_0000)
          (Random.State.to_binary_string (Random.split ()))
      done)

(* Which of equal elements [sort_uniq] keeps. *)
let () =
  let state = Random.State.make [| 7 |] and kept = Buffer.create 64 in
  for length = 0 to 200 do
    List.init (length mod 25) (fun place -> (Random.State.int state (1 + (length mod 7)), place))
    |> List.sort_uniq (fun (a, _) (b, _) -> compare a b)
    |> List.iter (fun (_, place) -> Printf.bprintf kept "%d " place)
  done;
  print_endline (Digest.to_hex (Digest.string (Buffer.contents kept)))
