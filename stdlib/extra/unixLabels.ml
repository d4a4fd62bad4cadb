(* These have OCaml's types, in which some optional arguments come before labelled ones only. *)
[@@@warning "-unerasable-optional-argument"]

include Unix

let execv ~prog ~args = execv prog args
let execve ~prog ~args ~env = execve prog args env
let execvp ~prog ~args = execvp prog args
let execvpe ~prog ~args ~env = execvpe prog args env
let waitpid ~mode x = waitpid mode x
let openfile x ~mode ~perm = openfile x mode perm
let read x ~buf ~pos ~len = read x buf pos len
let read_bigarray x ~buf ~pos ~len = read_bigarray x buf pos len
let write x ~buf ~pos ~len = write x buf pos len
let write_bigarray x ~buf ~pos ~len = write_bigarray x buf pos len
let single_write x ~buf ~pos ~len = single_write x buf pos len
let write_substring x ~buf ~pos ~len = write_substring x buf pos len
let single_write_substring x ~buf ~pos ~len = single_write_substring x buf pos len
let single_write_bigarray x ~buf ~pos ~len = single_write_bigarray x buf pos len
let lseek x y ~mode = lseek x y mode
let truncate x ~len = truncate x len
let ftruncate x ~len = ftruncate x len
let map_file x ?pos ~kind ~layout ~shared ~dims = map_file x ?pos kind layout shared dims
let rename ~src ~dst = rename src dst
let link ?follow ~src ~dst = link ?follow src dst
let chmod x ~perm = chmod x perm
let fchmod x ~perm = fchmod x perm
let chown x ~uid ~gid = chown x uid gid
let fchown x ~uid ~gid = fchown x uid gid
let access x ~perm = access x perm
let dup2 ?cloexec ~src ~dst = dup2 ?cloexec src dst
let mkdir x ~perm = mkdir x perm
let mkfifo x ~perm = mkfifo x perm
let create_process ~prog ~args ~stdin ~stdout ~stderr = create_process prog args stdin stdout stderr

let create_process_env ~prog ~args ~env ~stdin ~stdout ~stderr =
  create_process_env prog args env stdin stdout stderr

let open_process_full x ~env = open_process_full x env
let symlink ?to_dir ~src ~dst = symlink ?to_dir src dst
let select ~read ~write ~except ~timeout = select read write except timeout
let lockf x ~mode ~len = lockf x mode len
let kill ~pid ~signal = kill pid signal
let sigprocmask ~mode x = sigprocmask mode x
let utimes x ~access ~modif = utimes x access modif
let socket ?cloexec ~domain ~kind ~protocol = socket ?cloexec domain kind protocol
let socketpair ?cloexec ~domain ~kind ~protocol = socketpair ?cloexec domain kind protocol
let bind x ~addr = bind x addr
let connect x ~addr = connect x addr
let listen x ~max = listen x max
let shutdown x ~mode = shutdown x mode
let recv x ~buf ~pos ~len ~mode = recv x buf pos len mode
let recvfrom x ~buf ~pos ~len ~mode = recvfrom x buf pos len mode
let send x ~buf ~pos ~len ~mode = send x buf pos len mode
let send_substring x ~buf ~pos ~len ~mode = send_substring x buf pos len mode
let sendto x ~buf ~pos ~len ~mode ~addr = sendto x buf pos len mode addr
let sendto_substring x ~buf ~pos ~len ~mode y = sendto_substring x buf pos len mode y
let establish_server x ~addr = establish_server x addr
let getservbyname x ~protocol = getservbyname x protocol
let getservbyport x ~protocol = getservbyport x protocol
let tcsetattr x ~mode y = tcsetattr x mode y
let tcsendbreak x ~duration = tcsendbreak x duration
let tcflush x ~mode = tcflush x mode
let tcflow x ~mode = tcflow x mode

module LargeFile = struct
  include LargeFile

  let lseek x y ~mode = lseek x y mode
  let truncate x ~len = truncate x len
  let ftruncate x ~len = ftruncate x len
end
