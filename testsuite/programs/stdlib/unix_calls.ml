(* System calls on a scratch directory, child processes, and a pair of local sockets. *)
open Unix

let fails f =
  match f () with
  | _ -> print_endline "returned"
  | exception exn -> print_endline (Printexc.to_string exn)

let status = function
  | WEXITED n -> Printf.sprintf "exit %d" n
  | WSIGNALED n | WSTOPPED n -> Printf.sprintf "signal %d" n

let files () =
  let fd = openfile "data" [ O_RDWR; O_CREAT ] 0o600 in
  Printf.printf "wrote %d\n" (write_substring fd (String.make 200_000 'a') 0 200_000);
  let mapped =
    Bigarray.array1_of_genarray (map_file fd ~pos:5000L Bigarray.char Bigarray.c_layout true [| -1 |])
  in
  mapped.{1} <- 'b';
  ignore (LargeFile.lseek fd 5000L SEEK_SET);
  let bytes = Bytes.make 5 '.' in
  ignore (read fd bytes 1 3);
  Printf.printf "%s %d\n" (Bytes.to_string bytes) (Bigarray.Array1.dim mapped);
  lockf fd F_TLOCK 0;
  close fd;
  symlink "data" "link";
  utimes "data" 1.5 2.25;
  Printf.printf "%s %b %Ld %g\n" (readlink "link") ((lstat "link").st_kind = S_LNK)
    (LargeFile.stat "link").st_size (stat "link").st_mtime;
  fails (fun () -> stat "a\000b");
  fails (fun () -> rename "absent" "other");
  fails (fun () -> read fd bytes 4 4);
  fails (fun () -> close fd);
  List.iter unlink [ "data"; "link" ]

let processes () =
  let ((output, input, errors) as pipes) =
    open_process_full "cat; echo $WORD >&2; exit 3" [| "WORD=two" |]
  in
  output_string input "one\n";
  close_out input;
  let first = input_line output in
  let second = input_line errors in
  Printf.printf "%s %s %s\n%!" first second (status (close_process_full pipes));
  print_endline (status (system "kill -TERM $$"));
  (* Under qemu, posix_spawn cannot report the error, and the child exits with 127 instead. *)
  Printf.printf "not started: %b\n%!"
    (match create_process "no such program" [| "x" |] stdin stdout stderr with
    | child -> snd (waitpid [] child) = WEXITED 127
    | exception Unix_error (ENOENT, "create_process", "no such program") -> true);
  match fork () with
  | 0 -> execvp "sh" [| "sh"; "-c"; "exit 7" |]
  | child -> print_endline (status (snd (waitpid [] child)))

let sockets () =
  let listener = socket PF_UNIX SOCK_STREAM 0 in
  bind listener (ADDR_UNIX "socket");
  listen listener 1;
  let _, requests = open_connection (getsockname listener) in
  let server, _ = accept listener in
  output_string requests "hello";
  flush requests;
  let ready, _, _ = select [ server; listener ] [] [] 5. and bytes = Bytes.create 9 in
  let count = recv server bytes 0 9 [] in
  setsockopt_optint server SO_LINGER (Some 3);
  Printf.printf "%b %s %b %b\n" (ready = [ server ]) (Bytes.sub_string bytes 0 count)
    (getsockopt_optint server SO_LINGER = Some 3) (getsockopt listener SO_ACCEPTCONN);
  set_nonblock server;
  fails (fun () -> recvfrom server bytes 0 1 []);
  fails (fun () -> tcgetattr server);
  print_endline (string_of_inet_addr (inet_addr_of_string "0:0::1"));
  unlink "socket"

let signals () =
  Sys.set_signal Sys.sigusr2 (Signal_handle (fun _ -> print_endline "handled"));
  ignore (sigprocmask SIG_BLOCK [ Sys.sigusr2 ]);
  kill (getpid ()) Sys.sigusr2;
  Printf.printf "pending %b\n" (sigpending () = [ Sys.sigusr2 ]);
  ignore (sigprocmask SIG_UNBLOCK [ Sys.sigusr2 ]);
  let t = gmtime 1e9 in
  Printf.printf "%d-%d-%d %b\n" t.tm_year t.tm_mon t.tm_mday (fst (mktime (localtime 1e9)) = 1e9);
  print_endline (getpwuid 0).pw_name

let () =
  let scratch = Filename.temp_dir "unix" "" in
  chdir scratch;
  List.iter (fun part -> part (); flush_all ()) [ files; processes; sockets; signals ];
  rmdir scratch
