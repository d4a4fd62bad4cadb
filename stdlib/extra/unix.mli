(** POSIX system calls. Each function is named after the call whose manual page describes it, and
    raises {!Unix_error} when that fails. Signals have the numbers of {!Sys}; with [~cloexec:true],
    a new descriptor is closed by [exec]. *)

(** {1 Errors} *)

(** The values of [errno]. *)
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

(** The error, the function that failed, and its path or other text argument, or [""]. *)
exception Unix_error of error * string * string

val error_message : error -> string
(** The system's description of an error. *)

val handle_unix_error : ('a -> 'b) -> 'a -> 'b
(** Applies a function. On {!Unix_error}, prints a message and exits with status 2. *)

(** {1 Environment} *)

val environment : unit -> string array
val unsafe_environment : unit -> string array
val getenv : string -> string
val unsafe_getenv : string -> string
val putenv : string -> string -> unit
(** Variables. Only the unsafe functions read them in a privileged process. [getenv] raises
    [Not_found] if one is unset. *)

(** {1 Processes} *)

(** The exit status of a process, or the signal that killed or stopped it. *)
type process_status = WEXITED of int | WSIGNALED of int | WSTOPPED of int

(** Do not block; report stopped children too. *)
type wait_flag = WNOHANG | WUNTRACED

val execv : string -> string array -> 'a
val execve : string -> string array -> string array -> 'a
val execvp : string -> string array -> 'a
val execvpe : string -> string array -> string array -> 'a
(** Replace the program. Those with [p] search [PATH], and those with [e] take an environment. *)

val fork : unit -> int
(** Gives the child's id in the parent, and 0 in the child. *)

val wait : unit -> int * process_status
val waitpid : wait_flag list -> int -> int * process_status
(** Wait for any child, or for the given one, and give its id and status. *)

val system : string -> process_status
(** Runs a command with [/bin/sh], and waits for it. *)

val _exit : int -> 'a
(** Ends the process at once, without flushing or [at_exit] functions. *)

val getpid : unit -> int
val getppid : unit -> int
(** The id of this process, and of its parent. *)

val nice : int -> int
(** Adds to the niceness, and gives the new one. *)

(** {1 Descriptors} *)

(** A file descriptor. *)
type file_descr

val stdin : file_descr
val stdout : file_descr
val stderr : file_descr
(** Descriptors 0, 1 and 2. *)

(** How to open a file, and permission bits such as [0o644]. *)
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

val openfile : string -> open_flag list -> file_perm -> file_descr
val close : file_descr -> unit
val fsync : file_descr -> unit
(** Open a file, close it, and write it through to storage. *)

val read : file_descr -> bytes -> int -> int -> int
val read_bigarray :
  file_descr -> ('a, Bigarray.int8_unsigned_elt, Bigarray.c_layout) Bigarray.Array1.t -> int ->
  int -> int
(** Read into the slice that has this position and length, and count the bytes. *)

val write : file_descr -> bytes -> int -> int -> int
val write_bigarray :
  file_descr -> ('a, Bigarray.int8_unsigned_elt, Bigarray.c_layout) Bigarray.Array1.t -> int ->
  int -> int
val single_write : file_descr -> bytes -> int -> int -> int
val write_substring : file_descr -> string -> int -> int -> int
val single_write_substring : file_descr -> string -> int -> int -> int
val single_write_bigarray :
  file_descr -> ('a, Bigarray.int8_unsigned_elt, Bigarray.c_layout) Bigarray.Array1.t -> int ->
  int -> int
(** Write a slice, and count the bytes. The [single_] functions make one system call, and may write
    fewer. *)

val in_channel_of_descr : file_descr -> in_channel
val out_channel_of_descr : file_descr -> out_channel
val descr_of_in_channel : in_channel -> file_descr
val descr_of_out_channel : out_channel -> file_descr
(** Between descriptors and buffered channels. Closing a channel closes its descriptor. *)

(** Where an offset counts from: the start, the current position, or the end. *)
type seek_command = SEEK_SET | SEEK_CUR | SEEK_END

val lseek : file_descr -> int -> seek_command -> int
(** Moves the position, and gives the new one. *)

val truncate : string -> int -> unit
val ftruncate : file_descr -> int -> unit
(** Set a file's size. *)

(** {1 Files} *)

(** What a file is, and its metadata. Times are in seconds since 1970. *)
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

val stat : string -> stats
val lstat : string -> stats
val fstat : file_descr -> stats
(** The metadata of a path, of a symbolic link itself, and of a descriptor. *)

val isatty : file_descr -> bool
(** Whether a descriptor is a terminal. *)

(** Sizes and positions beyond [max_int]. *)
module LargeFile : sig
  val lseek : file_descr -> int64 -> seek_command -> int64
  (** Moves the position, and gives the new one. *)

  val truncate : string -> int64 -> unit
  val ftruncate : file_descr -> int64 -> unit
  (** Set a file's size. *)

  (** What a file is, and its metadata. Times are in seconds since 1970. *)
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

  val stat : string -> stats
  val lstat : string -> stats
  val fstat : file_descr -> stats
  (** The metadata of a path, of a symbolic link itself, and of a descriptor. *)
end

val map_file :
  file_descr -> ?pos:int64 -> ('a, 'b) Bigarray.kind -> 'c Bigarray.layout -> bool -> int array ->
  ('a, 'b, 'c) Bigarray.Genarray.t
(** Maps a file from [pos] as an array, whose changes reach the file if the boolean is true. The
    slowest dimension may be -1, to fit the file. *)

val unlink : string -> unit
val rename : string -> string -> unit
val link : ?follow:bool -> string -> string -> unit
(** Remove, move and add a name of a file. *)

val realpath : string -> string
(** The absolute path, without symbolic links. *)

(** Readable, writable, executable, existing. *)
type access_permission = R_OK | W_OK | X_OK | F_OK

val chmod : string -> file_perm -> unit
val fchmod : file_descr -> file_perm -> unit
val chown : string -> int -> int -> unit
val fchown : file_descr -> int -> int -> unit
(** Set the permissions, or the owner and group. *)

val umask : file_perm -> file_perm
(** Sets the permissions that new files lack, and gives the old mask. *)

val access : string -> access_permission list -> unit
(** Raises unless the process has these permissions. *)

val dup : ?cloexec:bool -> file_descr -> file_descr
val dup2 : ?cloexec:bool -> file_descr -> file_descr -> unit
(** Copy a descriptor: to a new one, or onto the second. *)

val set_nonblock : file_descr -> unit
val clear_nonblock : file_descr -> unit
val set_close_on_exec : file_descr -> unit
val clear_close_on_exec : file_descr -> unit
(** Change a descriptor's flags. *)

(** {1 Directories} *)

val mkdir : string -> file_perm -> unit
val rmdir : string -> unit
val chdir : string -> unit
val getcwd : unit -> string
val chroot : string -> unit
(** Create and remove a directory; set and get the current one; set the root. *)

(** An open directory. *)
type dir_handle

val opendir : string -> dir_handle
val readdir : dir_handle -> string
val rewinddir : dir_handle -> unit
val closedir : dir_handle -> unit
(** List a directory. [readdir] raises [End_of_file] after the last name. *)

(** {1 Pipes and child processes} *)

val pipe : ?cloexec:bool -> unit -> file_descr * file_descr
val mkfifo : string -> file_perm -> unit
(** A new pipe, as its reading and writing ends, and a named one. *)

val create_process : string -> string array -> file_descr -> file_descr -> file_descr -> int
val create_process_env :
  string -> string array -> string array -> file_descr -> file_descr -> file_descr -> int
(** Start a program from [PATH] with these arguments, standard input, output and error, and give its
    id. *)

val open_process_in : string -> in_channel
val open_process_out : string -> out_channel
val open_process : string -> in_channel * out_channel
val open_process_full : string -> string array -> in_channel * out_channel * in_channel
val open_process_args : string -> string array -> in_channel * out_channel
val open_process_args_in : string -> string array -> in_channel
val open_process_args_out : string -> string array -> out_channel
val open_process_args_full :
  string -> string array -> string array -> in_channel * out_channel * in_channel
(** Start a shell command, or with [args] a program, and give pipes from its output, to its input,
    or both. [full] also takes an environment, and adds a pipe from its errors. *)

val process_in_pid : in_channel -> int
val process_out_pid : out_channel -> int
val process_pid : in_channel * out_channel -> int
val process_full_pid : in_channel * out_channel * in_channel -> int
(** The id of the process behind such pipes. *)

val close_process_in : in_channel -> process_status
val close_process_out : out_channel -> process_status
val close_process : in_channel * out_channel -> process_status
val close_process_full : in_channel * out_channel * in_channel -> process_status
(** Close such pipes, and wait for the process. *)

val symlink : ?to_dir:bool -> string -> string -> unit
val has_symlink : unit -> bool
val readlink : string -> string
(** Create a symbolic link at the second path to the first; whether that is possible; and a link's
    content. *)

val select :
  file_descr list -> file_descr list -> file_descr list -> float ->
  file_descr list * file_descr list * file_descr list
(** Waits, for ever if the time is negative, for descriptors to be readable, writable or
    exceptional, and gives those that are. *)

(** Unlock; lock for writing, waiting or not; test; lock for reading, waiting or not. *)
type lock_command = F_ULOCK | F_LOCK | F_TLOCK | F_TEST | F_RLOCK | F_TRLOCK

val lockf : file_descr -> lock_command -> int -> unit
(** Acts on this many bytes from the current position, or with 0 up to the end. *)

(** {1 Signals} *)

val kill : int -> int -> unit
(** [kill pid signal] sends a signal. *)

(** How to change the set of blocked signals. *)
type sigprocmask_command = SIG_SETMASK | SIG_BLOCK | SIG_UNBLOCK

val sigprocmask : sigprocmask_command -> int list -> int list
val sigpending : unit -> int list
(** Change that set and give the old one; the blocked signals that are waiting. *)

val sigsuspend : int list -> unit
val pause : unit -> unit
(** Wait for a signal, with this set blocked or with the current one. *)

(** {1 Time} *)

(** User and system seconds, of this process and of its children. *)
type process_times = {
  tms_utime : float;
  tms_stime : float;
  tms_cutime : float;
  tms_cstime : float;
}

(** A calendar time. Months, week days (from Sunday) and year days count from 0, and years from
    1900. *)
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

val time : unit -> float
val gettimeofday : unit -> float
(** Seconds since 1970, whole or with a fraction. *)

val gmtime : float -> tm
val localtime : float -> tm
val mktime : tm -> float * tm
(** To calendar time in UTC or locally, and from local time, with its fields normalised. *)

val alarm : int -> int
(** Schedules [SIGALRM] in this many seconds, and gives what was left of the one before. *)

val sleep : int -> unit
val sleepf : float -> unit
(** Wait for this many seconds. *)

val times : unit -> process_times
(** The processor time used. *)

val utimes : string -> float -> float -> unit
(** Sets a file's access and modification times, to now if both are zero. *)

(** The timers, and their period and time left in seconds. *)
type interval_timer = ITIMER_REAL | ITIMER_VIRTUAL | ITIMER_PROF
type interval_timer_status = { it_interval : float; it_value : float }

val getitimer : interval_timer -> interval_timer_status
val setitimer : interval_timer -> interval_timer_status -> interval_timer_status
(** Read a timer; set it and give its old state. *)

(** {1 Users} *)

val getuid : unit -> int
val geteuid : unit -> int
val setuid : int -> unit
val getgid : unit -> int
val getegid : unit -> int
val setgid : int -> unit
val getgroups : unit -> int array
val setgroups : int array -> unit
val initgroups : string -> int -> unit
(** The real and effective user and group, and the further groups. *)

(** A user, and a group. *)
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

val getlogin : unit -> string
(** The name of the user who is logged in. *)

val getpwnam : string -> passwd_entry
val getgrnam : string -> group_entry
val getpwuid : int -> passwd_entry
val getgrgid : int -> group_entry
(** Look up by name or number. @raise Not_found if there is no entry. *)

(** {1 Sockets} *)

(** An IPv4 or IPv6 address. *)
type inet_addr

val inet_addr_of_string : string -> inet_addr
val string_of_inet_addr : inet_addr -> string
(** From and to numeric notation. @raise Failure on other text. *)

val inet_addr_any : inet_addr
val inet_addr_loopback : inet_addr
val inet6_addr_any : inet_addr
val inet6_addr_loopback : inet_addr
(** Every address of this machine, and its loopback address. *)

val is_inet6_addr : inet_addr -> bool
(** Whether an address is IPv6. *)

(** Address families, kinds of socket, and addresses: a path, or a host and port. *)
type socket_domain = PF_UNIX | PF_INET | PF_INET6
type socket_type = SOCK_STREAM | SOCK_DGRAM | SOCK_RAW | SOCK_SEQPACKET
type sockaddr = ADDR_UNIX of string | ADDR_INET of inet_addr * int

val socket : ?cloexec:bool -> socket_domain -> socket_type -> int -> file_descr
(** A new socket. Protocol 0 is the default. *)

val domain_of_sockaddr : sockaddr -> socket_domain
(** An address's family. *)

val socketpair : ?cloexec:bool -> socket_domain -> socket_type -> int -> file_descr * file_descr
(** Two connected sockets. *)

val accept : ?cloexec:bool -> file_descr -> file_descr * sockaddr
val bind : file_descr -> sockaddr -> unit
val connect : file_descr -> sockaddr -> unit
val listen : file_descr -> int -> unit
(** Take a connection; set the local address; connect; queue at most so many connections. *)

(** Which direction to close. *)
type shutdown_command = SHUTDOWN_RECEIVE | SHUTDOWN_SEND | SHUTDOWN_ALL

val shutdown : file_descr -> shutdown_command -> unit
(** Closes a connection in one direction or both. *)

val getsockname : file_descr -> sockaddr
val getpeername : file_descr -> sockaddr
(** The local and the remote address. *)

(** Out-of-band data; no routing; leave the data unread. *)
type msg_flag = MSG_OOB | MSG_DONTROUTE | MSG_PEEK

val recv : file_descr -> bytes -> int -> int -> msg_flag list -> int
val recvfrom : file_descr -> bytes -> int -> int -> msg_flag list -> int * sockaddr
val send : file_descr -> bytes -> int -> int -> msg_flag list -> int
val send_substring : file_descr -> string -> int -> int -> msg_flag list -> int
val sendto : file_descr -> bytes -> int -> int -> msg_flag list -> sockaddr -> int
val sendto_substring : file_descr -> string -> int -> int -> msg_flag list -> sockaddr -> int
(** Receive into a slice or send one, and count the bytes. *)

(** Socket options, by the type of their value. *)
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

val getsockopt : file_descr -> socket_bool_option -> bool
val setsockopt : file_descr -> socket_bool_option -> bool -> unit
val getsockopt_int : file_descr -> socket_int_option -> int
val setsockopt_int : file_descr -> socket_int_option -> int -> unit
val getsockopt_optint : file_descr -> socket_optint_option -> int option
val setsockopt_optint : file_descr -> socket_optint_option -> int option -> unit
val getsockopt_float : file_descr -> socket_float_option -> float
val setsockopt_float : file_descr -> socket_float_option -> float -> unit
(** Read and set an option. *)

val getsockopt_error : file_descr -> error option
(** Takes a socket's pending error. *)

val open_connection : sockaddr -> in_channel * out_channel
val shutdown_connection : in_channel -> unit
(** Connect a stream, as two channels on one descriptor, and tell the peer that nothing more will be
    sent. *)

val establish_server : (in_channel -> out_channel -> unit) -> sockaddr -> unit
(** Serves an address for ever, running the function in a new process for each connection. *)

(** {1 Names} *)

(** Entries of the network databases. *)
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

val gethostname : unit -> string
(** This machine's name. *)

val gethostbyname : string -> host_entry
val gethostbyaddr : inet_addr -> host_entry
val getprotobyname : string -> protocol_entry
val getprotobynumber : int -> protocol_entry
val getservbyname : string -> string -> service_entry
val getservbyport : int -> string -> service_entry
(** Look up an entry; services also take a protocol. @raise Not_found if there is none. *)

(** A way to reach a service, and limits on the search. *)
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

val getaddrinfo : string -> string -> getaddrinfo_option list -> addr_info list
(** The ways to reach a service on a host, either of which may be [""]. *)

(** The names of an address, and how to find them. *)
type name_info = { ni_hostname : string; ni_service : string }
type getnameinfo_option = NI_NOFQDN | NI_NUMERICHOST | NI_NAMEREQD | NI_NUMERICSERV | NI_DGRAM

val getnameinfo : sockaddr -> getnameinfo_option list -> name_info
(** Finds them. @raise Not_found if that fails. *)

(** {1 Terminals} *)

(** The fields of [termios]. *)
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

val tcgetattr : file_descr -> terminal_io
(** A terminal's settings. *)

(** At once; after pending output; also dropping pending input. *)
type setattr_when = TCSANOW | TCSADRAIN | TCSAFLUSH

val tcsetattr : file_descr -> setattr_when -> terminal_io -> unit
(** Changes the settings. *)

val tcsendbreak : file_descr -> int -> unit
val tcdrain : file_descr -> unit
(** Send a break, and wait until output is sent. *)

(** Input, output, or both. *)
type flush_queue = TCIFLUSH | TCOFLUSH | TCIOFLUSH

val tcflush : file_descr -> flush_queue -> unit
(** Drops pending data. *)

(** Stop and restart output, and input. *)
type flow_action = TCOOFF | TCOON | TCIOFF | TCION

val tcflow : file_descr -> flow_action -> unit
(** Controls the flow. *)

val setsid : unit -> int
(** Starts a new session without a terminal, and gives its id. *)
