module Timestamp = struct
  type t = int64

  let of_int64 microseconds : t = microseconds
  let to_int64 (instant : t) = instant
  let of_float seconds = Int64.of_float (seconds *. 1e6)
  let to_float instant = Int64.to_float instant /. 1e6
  let now () = of_float (Unix.gettimeofday ())
end

module Timedelta = struct
  include Timestamp

  let offset = Int64.add
end

module Location = struct
  type t = { filename : string; line : int; start_char : int; end_char : int; defname : string }

  let to_string { filename; line; start_char; end_char; defname } =
    Printf.sprintf "%s@%s:%d:%d-%d" defname filename line start_char end_char

  let unknown = { defname = "??"; filename = "<unknown>"; line = 1; start_char = 1; end_char = 1 }
end

module Number = struct
  type t = int

  module Tbl = Hashtbl.MakeSeeded (Int)

  module Expert = struct
    let of_int n : t = n
  end
end

module Obj_id = Number
module Location_code = Number

module Domain_id = struct
  include Number

  let main_domain = 0
end

module Allocation_source = struct
  type t = Minor | Major | External
end

module Event = struct
  type t =
    | Alloc of {
        obj_id : Obj_id.t;
        length : int;
        domain : Domain_id.t;
        nsamples : int;
        source : Allocation_source.t;
        backtrace_buffer : Location_code.t array;
        backtrace_length : int;
        common_prefix : int;
      }
    | Promote of Obj_id.t * Domain_id.t
    | Collect of Obj_id.t * Domain_id.t

  let domain = function Alloc { domain; _ } | Promote (_, domain) | Collect (_, domain) -> domain

  let to_string frames_of = function
    | Promote (id, _) -> Printf.sprintf "%010d promote" id
    | Collect (id, _) -> Printf.sprintf "%010d collect" id
    | Alloc a ->
        let kind =
          match a.source with Minor -> "alloc" | Major -> "alloc_major" | External -> "alloc_ext"
        in
        let show code =
          match frames_of code with
          | [] -> [ "$" ^ string_of_int code ]
          | frames -> List.map Location.to_string frames
        in
        let codes = List.init a.backtrace_length (Array.get a.backtrace_buffer) in
        Printf.sprintf "%010d %s %d len=%d dom=%d % 4d: %s" a.obj_id kind a.nsamples a.length
          a.domain a.common_prefix
          (String.concat " " (List.concat_map show codes))
end

module Info = struct
  type t = {
    sample_rate : float;
    word_size : int;
    executable_name : string;
    host_name : string;
    ocaml_runtime_params : string;
    pid : Int64.t;
    initial_domain : Domain_id.t;
    start_time : Timestamp.t;
    context : string option;
  }
end
