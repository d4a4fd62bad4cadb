type file_descr = int
type dir_handle

(* 4 or 16 bytes, in network order. *)
type inet_addr = string

type error =
  | E2BIG
  | EACCES
  | EAGAIN
  | EBADF
  | EBUSY
  | ECHILD
  | EDEADLK
  | EDOM
  | EEXIST
  | EFAULT
  | EFBIG
  | EINTR
  | EINVAL
  | EIO
  | EISDIR
  | EMFILE
  | EMLINK
  | ENAMETOOLONG
  | ENFILE
  | ENODEV
  | ENOENT
  | ENOEXEC
  | ENOLCK
  | ENOMEM
  | ENOSPC
  | ENOSYS
  | ENOTDIR
  | ENOTEMPTY
  | ENOTTY
  | ENXIO
  | EPERM
  | EPIPE
  | ERANGE
  | EROFS
  | ESPIPE
  | ESRCH
  | EXDEV
  | EWOULDBLOCK
  | EINPROGRESS
  | EALREADY
  | ENOTSOCK
  | EDESTADDRREQ
  | EMSGSIZE
  | EPROTOTYPE
  | ENOPROTOOPT
  | EPROTONOSUPPORT
  | ESOCKTNOSUPPORT
  | EOPNOTSUPP
  | EPFNOSUPPORT
  | EAFNOSUPPORT
  | EADDRINUSE
  | EADDRNOTAVAIL
  | ENETDOWN
  | ENETUNREACH
  | ENETRESET
  | ECONNABORTED
  | ECONNRESET
  | ENOBUFS
  | EISCONN
  | ENOTCONN
  | ESHUTDOWN
  | ETOOMANYREFS
  | ETIMEDOUT
  | ECONNREFUSED
  | EHOSTDOWN
  | EHOSTUNREACH
  | ELOOP
  | EOVERFLOW
  | EUNKNOWNERR of int

type process_status = WEXITED of int | WSIGNALED of int | WSTOPPED of int
type wait_flag = WNOHANG | WUNTRACED

type open_flag =
  | O_RDONLY
  | O_WRONLY
  | O_RDWR
  | O_NONBLOCK
  | O_APPEND
  | O_CREAT
  | O_TRUNC
  | O_EXCL
  | O_NOCTTY
  | O_DSYNC
  | O_SYNC
  | O_RSYNC
  | O_SHARE_DELETE
  | O_CLOEXEC
  | O_KEEPEXEC

type file_perm = int
type seek_command = SEEK_SET | SEEK_CUR | SEEK_END
type file_kind = S_REG | S_DIR | S_CHR | S_BLK | S_LNK | S_FIFO | S_SOCK

type stats = {
  st_dev : int;
  st_ino : int;
  st_kind : file_kind;
  st_perm : file_perm;
  st_nlink : int;
  st_uid : int;
  st_gid : int;
  st_rdev : int;
  st_size : int;
  st_atime : float;
  st_mtime : float;
  st_ctime : float;
}

type access_permission = R_OK | W_OK | X_OK | F_OK
type lock_command = F_ULOCK | F_LOCK | F_TLOCK | F_TEST | F_RLOCK | F_TRLOCK
type sigprocmask_command = SIG_SETMASK | SIG_BLOCK | SIG_UNBLOCK

type process_times = {
  tms_utime : float;
  tms_stime : float;
  tms_cutime : float;
  tms_cstime : float;
}

type tm = {
  tm_sec : int;
  tm_min : int;
  tm_hour : int;
  tm_mday : int;
  tm_mon : int;
  tm_year : int;
  tm_wday : int;
  tm_yday : int;
  tm_isdst : bool;
}

type interval_timer = ITIMER_REAL | ITIMER_VIRTUAL | ITIMER_PROF
type interval_timer_status = { it_interval : float; it_value : float }

type passwd_entry = {
  pw_name : string;
  pw_passwd : string;
  pw_uid : int;
  pw_gid : int;
  pw_gecos : string;
  pw_dir : string;
  pw_shell : string;
}

type group_entry = {
  gr_name : string;
  gr_passwd : string;
  gr_gid : int;
  gr_mem : string array;
}

type socket_domain = PF_UNIX | PF_INET | PF_INET6
type socket_type = SOCK_STREAM | SOCK_DGRAM | SOCK_RAW | SOCK_SEQPACKET
type sockaddr = ADDR_UNIX of string | ADDR_INET of inet_addr * int
type shutdown_command = SHUTDOWN_RECEIVE | SHUTDOWN_SEND | SHUTDOWN_ALL
type msg_flag = MSG_OOB | MSG_DONTROUTE | MSG_PEEK

type socket_bool_option =
  | SO_DEBUG
  | SO_BROADCAST
  | SO_REUSEADDR
  | SO_KEEPALIVE
  | SO_DONTROUTE
  | SO_OOBINLINE
  | SO_ACCEPTCONN
  | TCP_NODELAY
  | IPV6_ONLY
  | SO_REUSEPORT

type socket_int_option = SO_SNDBUF | SO_RCVBUF | SO_ERROR | SO_TYPE | SO_RCVLOWAT | SO_SNDLOWAT
type socket_optint_option = SO_LINGER
type socket_float_option = SO_RCVTIMEO | SO_SNDTIMEO

type host_entry = {
  h_name : string;
  h_aliases : string array;
  h_addrtype : socket_domain;
  h_addr_list : inet_addr array;
}

type protocol_entry = {
  p_name : string;
  p_aliases : string array;
  p_proto : int;
}

type service_entry = {
  s_name : string;
  s_aliases : string array;
  s_port : int;
  s_proto : string;
}

type addr_info = {
  ai_family : socket_domain;
  ai_socktype : socket_type;
  ai_protocol : int;
  ai_addr : sockaddr;
  ai_canonname : string;
}

type getaddrinfo_option =
  | AI_FAMILY of socket_domain
  | AI_SOCKTYPE of socket_type
  | AI_PROTOCOL of int
  | AI_NUMERICHOST
  | AI_CANONNAME
  | AI_PASSIVE

type name_info = { ni_hostname : string; ni_service : string }
type getnameinfo_option = NI_NOFQDN | NI_NUMERICHOST | NI_NAMEREQD | NI_NUMERICSERV | NI_DGRAM

type terminal_io = {
  mutable c_ignbrk : bool;
  mutable c_brkint : bool;
  mutable c_ignpar : bool;
  mutable c_parmrk : bool;
  mutable c_inpck : bool;
  mutable c_istrip : bool;
  mutable c_inlcr : bool;
  mutable c_igncr : bool;
  mutable c_icrnl : bool;
  mutable c_ixon : bool;
  mutable c_ixoff : bool;
  mutable c_opost : bool;
  mutable c_obaud : int;
  mutable c_ibaud : int;
  mutable c_csize : int;
  mutable c_cstopb : int;
  mutable c_cread : bool;
  mutable c_parenb : bool;
  mutable c_parodd : bool;
  mutable c_hupcl : bool;
  mutable c_clocal : bool;
  mutable c_isig : bool;
  mutable c_icanon : bool;
  mutable c_noflsh : bool;
  mutable c_echo : bool;
  mutable c_echoe : bool;
  mutable c_echok : bool;
  mutable c_echonl : bool;
  mutable c_vintr : char;
  mutable c_vquit : char;
  mutable c_verase : char;
  mutable c_vkill : char;
  mutable c_veof : char;
  mutable c_veol : char;
  mutable c_vmin : int;
  mutable c_vtime : int;
  mutable c_vstart : char;
  mutable c_vstop : char;
}

type setattr_when = TCSANOW | TCSADRAIN | TCSAFLUSH
type flush_queue = TCIFLUSH | TCOFLUSH | TCIOFLUSH
type flow_action = TCOOFF | TCOON | TCIOFF | TCION

exception Unix_error of error * string * string

type 'a byte_array = ('a, Bigarray.int8_unsigned_elt, Bigarray.c_layout) Bigarray.Array1.t

(* Calls that the runtime makes as they are *)

external error_message : error -> string = "caml_unix_error_message"
external environment : unit -> string array = "caml_unix_environment"
external unsafe_environment : unit -> string array = "caml_unix_environment_unsafe"
external getenv : string -> string = "caml_sys_getenv"
external unsafe_getenv : string -> string = "caml_sys_unsafe_getenv"
external putenv : string -> string -> unit = "caml_unix_putenv"
external execv : string -> string array -> 'a = "caml_unix_execv"
external execve : string -> string array -> string array -> 'a = "caml_unix_execve"
external execvp : string -> string array -> 'a = "caml_unix_execvp"
external execvpe : string -> string array -> string array -> 'a = "caml_unix_execvpe"
external fork : unit -> int = "caml_unix_fork"
external wait : unit -> int * process_status = "caml_unix_wait"
external waitpid : wait_flag list -> int -> int * process_status = "caml_unix_waitpid"
external _exit : int -> 'a = "caml_unix_exit"
external getpid : unit -> int = "caml_unix_getpid"
external getppid : unit -> int = "caml_unix_getppid"
external nice : int -> int = "caml_unix_nice"
external openfile : string -> open_flag list -> file_perm -> file_descr = "caml_unix_open"
external close : file_descr -> unit = "caml_unix_close"
external fsync : file_descr -> unit = "caml_unix_fsync"
external in_channel_of_descr : file_descr -> in_channel = "caml_unix_inchannel_of_filedescr"
external out_channel_of_descr : file_descr -> out_channel = "caml_unix_outchannel_of_filedescr"
external descr_of_in_channel : in_channel -> file_descr = "caml_channel_descriptor"
external descr_of_out_channel : out_channel -> file_descr = "caml_channel_descriptor"
external lseek : file_descr -> int -> seek_command -> int = "caml_unix_lseek"
external truncate : string -> int -> unit = "caml_unix_truncate"
external ftruncate : file_descr -> int -> unit = "caml_unix_ftruncate"
external stat : string -> stats = "caml_unix_stat"
external lstat : string -> stats = "caml_unix_lstat"
external fstat : file_descr -> stats = "caml_unix_fstat"
external isatty : file_descr -> bool = "caml_unix_isatty"
external unlink : string -> unit = "caml_unix_unlink"
external rename : string -> string -> unit = "caml_unix_rename"
external link : ?follow:bool -> string -> string -> unit = "caml_unix_link"
external realpath : string -> string = "caml_unix_realpath"
external chmod : string -> file_perm -> unit = "caml_unix_chmod"
external fchmod : file_descr -> file_perm -> unit = "caml_unix_fchmod"
external chown : string -> int -> int -> unit = "caml_unix_chown"
external fchown : file_descr -> int -> int -> unit = "caml_unix_fchown"
external umask : file_perm -> file_perm = "caml_unix_umask"
external access : string -> access_permission list -> unit = "caml_unix_access"
external dup : ?cloexec:bool -> file_descr -> file_descr = "caml_unix_dup"
external dup2 : ?cloexec:bool -> file_descr -> file_descr -> unit = "caml_unix_dup2"
external set_nonblock : file_descr -> unit = "caml_unix_set_nonblock"
external clear_nonblock : file_descr -> unit = "caml_unix_clear_nonblock"
external set_close_on_exec : file_descr -> unit = "caml_unix_set_close_on_exec"
external clear_close_on_exec : file_descr -> unit = "caml_unix_clear_close_on_exec"
external mkdir : string -> file_perm -> unit = "caml_unix_mkdir"
external rmdir : string -> unit = "caml_unix_rmdir"
external chdir : string -> unit = "caml_unix_chdir"
external getcwd : unit -> string = "caml_unix_getcwd"
external chroot : string -> unit = "caml_unix_chroot"
external opendir : string -> dir_handle = "caml_unix_opendir"
external readdir : dir_handle -> string = "caml_unix_readdir"
external rewinddir : dir_handle -> unit = "caml_unix_rewinddir"
external closedir : dir_handle -> unit = "caml_unix_closedir"
external pipe : ?cloexec:bool -> unit -> file_descr * file_descr = "caml_unix_pipe"
external mkfifo : string -> file_perm -> unit = "caml_unix_mkfifo"
external symlink : ?to_dir:bool -> string -> string -> unit = "caml_unix_symlink"
external has_symlink : unit -> bool = "caml_unix_has_symlink"
external readlink : string -> string = "caml_unix_readlink"
external select :
  file_descr list -> file_descr list -> file_descr list -> float ->
  file_descr list * file_descr list * file_descr list
  = "caml_unix_select"
external lockf : file_descr -> lock_command -> int -> unit = "caml_unix_lockf"
external kill : int -> int -> unit = "caml_unix_kill"
external sigprocmask : sigprocmask_command -> int list -> int list = "caml_unix_sigprocmask"
external sigpending : unit -> int list = "caml_unix_sigpending"
external sigsuspend : int list -> unit = "caml_unix_sigsuspend"
external gmtime : float -> tm = "caml_unix_gmtime"
external localtime : float -> tm = "caml_unix_localtime"
external mktime : tm -> float * tm = "caml_unix_mktime"
external alarm : int -> int = "caml_unix_alarm"
external sleepf : float -> unit = "caml_unix_sleep"
external times : unit -> process_times = "caml_unix_times"
external utimes : string -> float -> float -> unit = "caml_unix_utimes"
external getitimer : interval_timer -> interval_timer_status = "caml_unix_getitimer"
external setitimer : interval_timer -> interval_timer_status -> interval_timer_status
  = "caml_unix_setitimer"
external getuid : unit -> int = "caml_unix_getuid"
external geteuid : unit -> int = "caml_unix_geteuid"
external setuid : int -> unit = "caml_unix_setuid"
external getgid : unit -> int = "caml_unix_getgid"
external getegid : unit -> int = "caml_unix_getegid"
external setgid : int -> unit = "caml_unix_setgid"
external getgroups : unit -> int array = "caml_unix_getgroups"
external setgroups : int array -> unit = "caml_unix_setgroups"
external initgroups : string -> int -> unit = "caml_unix_initgroups"
external getlogin : unit -> string = "caml_unix_getlogin"
external getpwnam : string -> passwd_entry = "caml_unix_getpwnam"
external getgrnam : string -> group_entry = "caml_unix_getgrnam"
external getpwuid : int -> passwd_entry = "caml_unix_getpwuid"
external getgrgid : int -> group_entry = "caml_unix_getgrgid"
external inet_addr_of_string : string -> inet_addr = "caml_unix_inet_addr_of_string"
external string_of_inet_addr : inet_addr -> string = "caml_unix_string_of_inet_addr"
external socket : ?cloexec:bool -> socket_domain -> socket_type -> int -> file_descr
  = "caml_unix_socket"
external socketpair :
  ?cloexec:bool -> socket_domain -> socket_type -> int -> file_descr * file_descr
  = "caml_unix_socketpair"
external accept : ?cloexec:bool -> file_descr -> file_descr * sockaddr = "caml_unix_accept"
external bind : file_descr -> sockaddr -> unit = "caml_unix_bind"
external connect : file_descr -> sockaddr -> unit = "caml_unix_connect"
external listen : file_descr -> int -> unit = "caml_unix_listen"
external shutdown : file_descr -> shutdown_command -> unit = "caml_unix_shutdown"
external getsockname : file_descr -> sockaddr = "caml_unix_getsockname"
external getpeername : file_descr -> sockaddr = "caml_unix_getpeername"
external gethostname : unit -> string = "caml_unix_gethostname"
external gethostbyname : string -> host_entry = "caml_unix_gethostbyname"
external gethostbyaddr : inet_addr -> host_entry = "caml_unix_gethostbyaddr"
external getprotobyname : string -> protocol_entry = "caml_unix_getprotobyname"
external getprotobynumber : int -> protocol_entry = "caml_unix_getprotobynumber"
external getservbyname : string -> string -> service_entry = "caml_unix_getservbyname"
external getservbyport : int -> string -> service_entry = "caml_unix_getservbyport"
external getnameinfo : sockaddr -> getnameinfo_option list -> name_info = "caml_unix_getnameinfo"
external tcgetattr : file_descr -> terminal_io = "caml_unix_tcgetattr"
external tcsetattr : file_descr -> setattr_when -> terminal_io -> unit = "caml_unix_tcsetattr"
external tcsendbreak : file_descr -> int -> unit = "caml_unix_tcsendbreak"
external tcdrain : file_descr -> unit = "caml_unix_tcdrain"
external tcflush : file_descr -> flush_queue -> unit = "caml_unix_tcflush"
external tcflow : file_descr -> flow_action -> unit = "caml_unix_tcflow"
external setsid : unit -> int = "caml_unix_setsid"

external time : unit -> (float[@unboxed]) = "caml_unix_time" "caml_unix_time_unboxed" [@@noalloc]

external gettimeofday : unit -> (float[@unboxed])
  = "caml_unix_gettimeofday" "caml_unix_gettimeofday_unboxed" [@@noalloc]

module LargeFile = struct
  type stats = {
    st_dev : int;
    st_ino : int;
    st_kind : file_kind;
    st_perm : file_perm;
    st_nlink : int;
    st_uid : int;
    st_gid : int;
    st_rdev : int;
    st_size : int64;
    st_atime : float;
    st_mtime : float;
    st_ctime : float;
  }

  external lseek : file_descr -> int64 -> seek_command -> int64 = "caml_unix_lseek_64"
  external truncate : string -> int64 -> unit = "caml_unix_truncate_64"
  external ftruncate : file_descr -> int64 -> unit = "caml_unix_ftruncate_64"
  external stat : string -> stats = "caml_unix_stat_64"
  external lstat : string -> stats = "caml_unix_lstat_64"
  external fstat : file_descr -> stats = "caml_unix_fstat_64"
end

(* Errors *)

let error_names =
  "E2BIG EACCES EAGAIN EBADF EBUSY ECHILD EDEADLK EDOM EEXIST EFAULT EFBIG EINTR EINVAL EIO \
   EISDIR EMFILE EMLINK ENAMETOOLONG ENFILE ENODEV ENOENT ENOEXEC ENOLCK ENOMEM ENOSPC ENOSYS \
   ENOTDIR ENOTEMPTY ENOTTY ENXIO EPERM EPIPE ERANGE EROFS ESPIPE ESRCH EXDEV EWOULDBLOCK \
   EINPROGRESS EALREADY ENOTSOCK EDESTADDRREQ EMSGSIZE EPROTOTYPE ENOPROTOOPT EPROTONOSUPPORT \
   ESOCKTNOSUPPORT EOPNOTSUPP EPFNOSUPPORT EAFNOSUPPORT EADDRINUSE EADDRNOTAVAIL ENETDOWN \
   ENETUNREACH ENETRESET ECONNABORTED ECONNRESET ENOBUFS EISCONN ENOTCONN ESHUTDOWN \
   ETOOMANYREFS ETIMEDOUT ECONNREFUSED EHOSTDOWN EHOSTUNREACH ELOOP EOVERFLOW"

let error_name = function
  | EUNKNOWNERR code -> "EUNKNOWNERR " ^ string_of_int code
  | known -> List.nth (String.split_on_char ' ' error_names) (Obj.magic known)

let () =
  let quoted text = "\"" ^ String.escaped text ^ "\"" in
  Callback.register_exception "Unix.Unix_error" (Unix_error (E2BIG, "", ""));
  Printexc.register_printer (function
    | Unix_error (error, call, argument) ->
        let parts = [ "Unix." ^ error_name error; quoted call; quoted argument ] in
        Some ("Unix.Unix_error(" ^ String.concat ", " parts ^ ")")
    | _ -> None)

let handle_unix_error f x =
  try f x
  with Unix_error (error, call, argument) ->
    let place = if argument = "" then "" else " on \"" ^ argument ^ "\"" in
    prerr_endline (Sys.argv.(0) ^ ": \"" ^ call ^ "\" failed" ^ place ^ ": " ^ error_message error);
    exit 2

let rec restarting call = try call () with Unix_error (EINTR, _, _) -> restarting call

let on_failure undo action =
  try action ()
  with exn ->
    undo ();
    raise exn

(* Reading and writing. The runtime trusts the slices that it is given. *)

external raw_read : file_descr -> bytes -> int -> int -> int = "caml_unix_read"
external raw_write : file_descr -> bytes -> int -> int -> int = "caml_unix_write"
external raw_single_write : file_descr -> bytes -> int -> int -> int = "caml_unix_single_write"
external raw_recv : file_descr -> bytes -> int -> int -> msg_flag list -> int = "caml_unix_recv"
external raw_send : file_descr -> bytes -> int -> int -> msg_flag list -> int = "caml_unix_send"

external raw_recvfrom : file_descr -> bytes -> int -> int -> msg_flag list -> int * sockaddr
  = "caml_unix_recvfrom"

external raw_sendto : file_descr -> bytes -> int -> int -> msg_flag list -> sockaddr -> int
  = "caml_unix_sendto" "caml_unix_sendto_native"

external raw_read_bigarray : file_descr -> 'a byte_array -> int -> int -> int
  = "caml_unix_read_bigarray"

external raw_write_bigarray : file_descr -> 'a byte_array -> int -> int -> single:bool -> int
  = "caml_unix_write_bigarray"

external raw_map_file :
  file_descr -> ('a, 'b) Bigarray.kind -> 'c Bigarray.layout -> bool -> int array -> int64 ->
  ('a, 'b, 'c) Bigarray.Genarray.t = "caml_unix_map_file_bytecode" "caml_unix_map_file"

external bigarray_length : 'a byte_array -> int = "%caml_ba_dim_1"

let stdin = 0
let stdout = 1
let stderr = 2

let within caller total pos len =
  if pos >= 0 && len >= 0 && pos <= total - len then len else invalid_arg ("Unix." ^ caller)

let checked caller call fd data pos len =
  call fd data pos (within caller (Bytes.length data) pos len)

let checked_bigarray caller call fd data pos len =
  call fd data pos (within caller (bigarray_length data) pos len)

let read fd data pos len = checked "read" raw_read fd data pos len
let write fd data pos len = checked "write" raw_write fd data pos len
let single_write fd data pos len = checked "single_write" raw_single_write fd data pos len
let recv fd data pos len flags = checked "recv" raw_recv fd data pos len flags
let recvfrom fd data pos len flags = checked "recvfrom" raw_recvfrom fd data pos len flags
let send fd data pos len flags = checked "send" raw_send fd data pos len flags
let sendto fd data pos len flags peer = checked "sendto" raw_sendto fd data pos len flags peer
let write_substring fd text = write fd (Bytes.unsafe_of_string text)
let single_write_substring fd text = single_write fd (Bytes.unsafe_of_string text)
let send_substring fd text = send fd (Bytes.unsafe_of_string text)
let sendto_substring fd text = sendto fd (Bytes.unsafe_of_string text)

let read_bigarray fd data pos len =
  checked_bigarray "read_bigarray" raw_read_bigarray fd data pos len

let write_bigarray fd data pos len =
  checked_bigarray "write_bigarray" raw_write_bigarray fd data pos len ~single:false

let single_write_bigarray fd data pos len =
  checked_bigarray "single_write_bigarray" raw_write_bigarray fd data pos len ~single:true

let map_file fd ?(pos = 0L) kind layout shared sizes = raw_map_file fd kind layout shared sizes pos
let sleep seconds = sleepf (float_of_int seconds)
let pause () = sigsuspend (sigprocmask SIG_BLOCK [])

(* Child processes *)

external spawn : string -> string array -> string array option -> bool -> file_descr array -> int
  = "caml_unix_spawn"

let shell = "/bin/sh"
let shell_arguments command = [| shell; "-c"; command |]
let wait_for pid = snd (restarting (fun () -> waitpid [] pid))
let system command = wait_for (spawn shell (shell_arguments command) None false [| 0; 1; 2 |])

(* The child's standard descriptors are set one by one, so none may be the source of another. *)
let start program arguments env standard =
  let copies = ref [] in
  let rec moved_clear fd =
    if fd > stderr then fd
    else begin
      copies := dup ~cloexec:true fd :: !copies;
      moved_clear (List.hd !copies)
    end
  in
  let source target fd = if fd = target then fd else moved_clear fd in
  Fun.protect
    (fun () -> spawn program arguments env true (Array.mapi source standard))
    ~finally:(fun () -> List.iter close !copies)

let create_process program arguments input output errors =
  start program arguments None [| input; output; errors |]

let create_process_env program arguments env input output errors =
  start program arguments (Some env) [| input; output; errors |]

(* The processes that have pipes, each under the channel from its output or else to its input. *)
let piped : (Obj.t * int) list Atomic.t = Atomic.make []

let rec change_piped change =
  let before = Atomic.get piped in
  if not (Atomic.compare_and_set piped before (change before)) then change_piped change

(* Starts a program with pipes on the standard descriptors in [wanted]. [wrap] gets this process's
   ends, by descriptor, and gives the result and the channel that identifies it. *)
let start_piped program arguments env wanted wrap =
  let ours = Array.make 3 (-1) and theirs = [| stdin; stdout; stderr |] and opened = ref [] in
  let close_ends ends = List.iter (fun fd -> close ends.(fd)) !opened in
  let add_pipe fd =
    let reading, writing = pipe ~cloexec:true () in
    ours.(fd) <- (if fd = stdin then writing else reading);
    theirs.(fd) <- (if fd = stdin then reading else writing);
    opened := fd :: !opened
  in
  let launch () =
    List.iter add_pipe wanted;
    start program arguments env theirs
  in
  let pid =
    Fun.protect
      (fun () -> on_failure (fun () -> close_ends ours) launch)
      ~finally:(fun () -> close_ends theirs)
  in
  let channels, key = wrap ours in
  change_piped (List.cons (Obj.repr key, pid));
  channels

let open_process_args_in program arguments =
  start_piped program arguments None [ stdout ] (fun ends ->
      let output = in_channel_of_descr ends.(stdout) in
      (output, output))

let open_process_args_out program arguments =
  start_piped program arguments None [ stdin ] (fun ends ->
      let input = out_channel_of_descr ends.(stdin) in
      (input, input))

let open_process_args program arguments =
  start_piped program arguments None [ stdout; stdin ] (fun ends ->
      let output = in_channel_of_descr ends.(stdout) in
      ((output, out_channel_of_descr ends.(stdin)), output))

let open_process_args_full program arguments env =
  start_piped program arguments (Some env) [ stdout; stdin; stderr ] (fun ends ->
      let output = in_channel_of_descr ends.(stdout) in
      ((output, out_channel_of_descr ends.(stdin), in_channel_of_descr ends.(stderr)), output))

let open_process_in command = open_process_args_in shell (shell_arguments command)
let open_process_out command = open_process_args_out shell (shell_arguments command)
let open_process command = open_process_args shell (shell_arguments command)
let open_process_full command env = open_process_args_full shell (shell_arguments command) env

let pid_of caller channel =
  match List.assq_opt (Obj.repr channel) (Atomic.get piped) with
  | Some pid -> pid
  | None -> raise (Unix_error (EBADF, caller, ""))

let process_in_pid output = pid_of "process_in_pid" output
let process_out_pid input = pid_of "process_out_pid" input
let process_pid (output, _) = pid_of "process_pid" output
let process_full_pid (output, _, _) = pid_of "process_full_pid" output

(* The process may have stopped reading already, so a failed flush is no error. *)
let finish caller key readers writers =
  let pid = pid_of caller key in
  change_piped (List.remove_assq (Obj.repr key));
  List.iter close_in readers;
  List.iter close_out_noerr writers;
  wait_for pid

let close_process_in output = finish "close_process_in" output [ output ] []
let close_process_out input = finish "close_process_out" input [] [ input ]
let close_process (output, input) = finish "close_process" output [ output ] [ input ]

let close_process_full (output, input, errors) =
  finish "close_process_full" output [ output; errors ] [ input ]

(* Sockets *)

let inet_addr_any = "\000\000\000\000"
let inet_addr_loopback = "\127\000\000\001"
let inet6_addr_any = String.make 16 '\000'
let inet6_addr_loopback = String.make 15 '\000' ^ "\001"
let is_inet6_addr address = String.length address = 16

let domain_of_sockaddr = function
  | ADDR_INET (host, _) -> if is_inet6_addr host then PF_INET6 else PF_INET
  | ADDR_UNIX _ -> PF_UNIX

type error_option = Pending_error

(* The runtime numbers the kinds of option in this order. *)
type (_, _) option_kind =
  | Boolean : (socket_bool_option, bool) option_kind
  | Integer : (socket_int_option, int) option_kind
  | Linger : (socket_optint_option, int option) option_kind
  | Seconds : (socket_float_option, float) option_kind
  | Pending : (error_option, error option) option_kind

external get_option : ('o, 'v) option_kind -> file_descr -> 'o -> 'v = "caml_unix_getsockopt"
external set_option : ('o, 'v) option_kind -> file_descr -> 'o -> 'v -> unit
  = "caml_unix_setsockopt"

let getsockopt fd option = get_option Boolean fd option
let getsockopt_int fd option = get_option Integer fd option
let getsockopt_optint fd option = get_option Linger fd option
let getsockopt_float fd option = get_option Seconds fd option
let getsockopt_error fd = get_option Pending fd Pending_error
let setsockopt fd option v = set_option Boolean fd option v
let setsockopt_int fd option v = set_option Integer fd option v
let setsockopt_optint fd option v = set_option Linger fd option v
let setsockopt_float fd option v = set_option Seconds fd option v

external addresses_last_first : string -> string -> getaddrinfo_option list -> addr_info list
  = "caml_unix_getaddrinfo"

let getaddrinfo host service options = List.rev (addresses_last_first host service options)
let stream_socket address = socket ~cloexec:true (domain_of_sockaddr address) SOCK_STREAM 0

let open_connection address =
  let fd = stream_socket address in
  on_failure (fun () -> close fd) (fun () -> connect fd address);
  (in_channel_of_descr fd, out_channel_of_descr fd)

let shutdown_connection channel = shutdown (descr_of_in_channel channel) SHUTDOWN_SEND

(* Each connection is served by a grandchild, which nobody has to wait for. *)
let establish_server serve address =
  let listener = stream_socket address in
  setsockopt listener SO_REUSEADDR true;
  bind listener address;
  listen listener 5;
  while true do
    let client, _ = restarting (fun () -> accept ~cloexec:true listener) in
    let child = fork () in
    if child = 0 then begin
      if fork () <> 0 then _exit 0;
      close listener;
      serve (in_channel_of_descr client) (out_channel_of_descr client);
      exit 0
    end;
    close client;
    ignore (wait_for child)
  done
