(* The exceptions that misuse raises, and the sharing that the library promises. *)

let fails f =
  match f () with
  | _ -> print_endline "returned"
  | exception exn -> print_endline (Printexc.to_string exn)

let all calls = List.iter fails calls
let b = Bytes.of_string "abc"
let a = [| 1; 2 |]
let fa = Float.Array.make 2 0.
let dyn () = Dynarray.of_list [ 1; 2 ]
let buffer = Buffer.create 1

let () =
  all List.[ (fun () -> take (-1) []); (fun () -> drop (-1) []); (fun () -> nth [] 0);
             (fun () -> nth [] (-1)); (fun () -> rev_map2 max [ 1 ] []); (fun () -> init (-1) succ) ];
  all Array.[ (fun () -> ignore (make_matrix (-1) 1 0)); (fun () -> ignore (make_matrix 0 (-1) 0));
              (fun () -> ignore (init_matrix 1 (-1) max)); (fun () -> ignore (init_matrix (-1) 1 max));
              (fun () -> iter2 (fun _ _ -> ()) a [||]); (fun () -> ignore (combine a [||]));
              (fun () -> shuffle ~rand:succ a); (fun () -> ignore (for_all2 ( = ) a [||])) ];
  all Bytes.[ (fun () -> ignore (extend b max_int max_int)); (fun () -> ignore (extend b (-9) 0));
              (fun () -> ignore (rindex_from_opt b 3 'a')); (fun () -> ignore (rcontains_from b 3 'a'));
              (fun () -> ignore (set_utf_8_uchar b 3 Uchar.rep)); (fun () -> ignore (get_utf_16be_uchar b 3));
              (fun () -> ignore (String.index_from_opt "" 1 'a')); (fun () -> ignore (String.init (-1) Char.chr)) ];
  all Buffer.[ (fun () -> add_substring buffer "" 0 1); (fun () -> add_subbytes buffer b 0 9);
               (fun () -> truncate buffer 1); (fun () -> add_channel buffer stdin (-1)) ];
  all Float.Array.[ (fun () -> ignore (sub fa 1 2)); (fun () -> fill fa 1 2 0.); (fun () -> blit fa 1 fa 0 2);
                    (fun () -> ignore (init (-1) float)); (fun () -> ignore (make (-1) 0.));
                    (fun () -> ignore (make_matrix 1 (-1) 0.)); (fun () -> ignore (map2 max fa (create 0))) ];
  all Dynarray.[ (fun () -> ignore (get (dyn ()) 2)); (fun () -> set (create ()) 0 1);
                 (fun () -> ignore (get_last (create ()))); (fun () -> ignore (make (-1) 0));
                 (fun () -> truncate (dyn ()) (-1)); (fun () -> ensure_capacity (dyn ()) (-1));
                 (fun () -> let d = dyn () in append d d); (fun () -> let d = dyn () in iter (add_last d) d);
                 (fun () -> blit ~src:(dyn ()) ~src_pos:1 ~dst:(dyn ()) ~dst_pos:0 ~len:2);
                 (fun () -> blit ~src:(dyn ()) ~src_pos:0 ~dst:(dyn ()) ~dst_pos:3 ~len:1);
                 (fun () -> blit ~src:(dyn ()) ~src_pos:0 ~dst:(dyn ()) ~dst_pos:0 ~len:(-1)) ];
  all Random.[ (fun () -> ignore (int32 0l)); (fun () -> ignore (full_int 0));
               (fun () -> ignore (int_in_range ~min:1 ~max:0)); (fun () -> ignore (State.of_binary_string "")) ];
  all Digest.[ (fun () -> to_hex ""); (fun () -> from_hex ""); (fun () -> of_hex (String.make 32 'g'));
               (fun () -> subbytes b 2 2); (fun () -> BLAKE128.substring "" 0 1) ];
  all Uchar.[ (fun () -> succ max); (fun () -> pred min); (fun () -> of_int 0xD800) ];
  fails (fun () -> Uchar.to_char Uchar.rep);
  fails (fun () -> Filename.chop_suffix "a" "b");
  fails (fun () -> Marshal.from_string "" 0);
  fails (fun () -> Weak.get (Weak.create 1) 1);
  fails (fun () -> Format.set_geometry ~max_indent:9 ~margin:3);
  fails (fun () -> Format.asprintf "@[<hov x>");
  fails (fun () -> Fun.protect ignore ~finally:(fun () -> raise Exit));
  fails (fun () -> Printf.sprintf "%[a]" "");
  fails (fun () -> Scanf.format_from_string "%d" "%s");
  fails (fun () -> Scanf.format_from_string "%z" "%s");
  fails (fun () -> Scanf.format_from_string "%[a%" "%s");
  fails (fun () -> Scanf.format_from_string "%*(" "%s");
  fails (fun () -> Str.regexp "[a");
  fails (fun () -> Str.search_forward (Str.regexp "") "" 1);
  fails (fun () -> Str.replace_first (Str.regexp "a") "\\2" "a");
  let s = "text" in
  List.iter (fun t -> Printf.printf "%b " (t == s))
    String.[ sub s 0 4; trim s; escaped s; concat "" [ s ]; lowercase_ascii s; List.hd (split_on_char ' ' s) ];
  Printf.printf "%d %d %d\n" Marshal.header_size (Uchar.hash Uchar.rep) (Char.compare 'a' 'z');
  let shown x = Printf.sprintf "%h" x in
  List.iter
    (fun (x, y) -> print_endline (String.concat " " (List.map shown Float.[ min x y; max x y; min_num x y; max_num x y ])))
    [ (0., -0.); (-0., 0.); (nan, 1.); (1., nan) ]
