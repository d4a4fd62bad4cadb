type runtime_counter =
  | EV_C_FORCE_MINOR_ALLOC_SMALL | EV_C_FORCE_MINOR_MAKE_VECT | EV_C_FORCE_MINOR_SET_MINOR_HEAP_SIZE
  | EV_C_FORCE_MINOR_MEMPROF | EV_C_MINOR_PROMOTED | EV_C_MINOR_ALLOCATED
  | EV_C_REQUEST_MAJOR_ALLOC_SHR | EV_C_REQUEST_MAJOR_ADJUST_GC_SPEED
  | EV_C_REQUEST_MINOR_REALLOC_REF_TABLE | EV_C_REQUEST_MINOR_REALLOC_EPHE_REF_TABLE
  | EV_C_REQUEST_MINOR_REALLOC_CUSTOM_TABLE | EV_C_MAJOR_HEAP_POOL_WORDS
  | EV_C_MAJOR_HEAP_POOL_LIVE_WORDS | EV_C_MAJOR_HEAP_LARGE_WORDS | EV_C_MAJOR_HEAP_POOL_FRAG_WORDS
  | EV_C_MAJOR_HEAP_POOL_LIVE_BLOCKS | EV_C_MAJOR_HEAP_LARGE_BLOCKS | EV_C_MAJOR_HEAP_WORDS
  | EV_C_MAJOR_ALLOCATED_WORDS | EV_C_MAJOR_ALLOCATED_WORK | EV_C_MAJOR_DEPENDENT_WORK
  | EV_C_MAJOR_EXTRA_WORK | EV_C_MAJOR_WORK_COUNTER | EV_C_MAJOR_ALLOC_COUNTER
  | EV_C_MAJOR_SLICE_TARGET | EV_C_MAJOR_SLICE_BUDGET

type runtime_phase =
  | EV_EXPLICIT_GC_SET | EV_EXPLICIT_GC_STAT | EV_EXPLICIT_GC_MINOR | EV_EXPLICIT_GC_MAJOR
  | EV_EXPLICIT_GC_FULL_MAJOR | EV_EXPLICIT_GC_COMPACT | EV_MAJOR | EV_MAJOR_SWEEP
  | EV_MAJOR_MARK_ROOTS | EV_MAJOR_MEMPROF_ROOTS | EV_MAJOR_MARK | EV_MINOR | EV_MINOR_LOCAL_ROOTS
  | EV_MINOR_MEMPROF_ROOTS | EV_MINOR_MEMPROF_CLEAN | EV_MINOR_FINALIZED
  | EV_EXPLICIT_GC_MAJOR_SLICE | EV_FINALISE_UPDATE_FIRST | EV_FINALISE_UPDATE_LAST
  | EV_INTERRUPT_REMOTE | EV_MAJOR_EPHE_MARK | EV_MAJOR_EPHE_SWEEP | EV_MAJOR_FINISH_MARKING
  | EV_MAJOR_GC_CYCLE_DOMAINS | EV_MAJOR_GC_PHASE_CHANGE | EV_MAJOR_GC_STW
  | EV_MAJOR_MARK_OPPORTUNISTIC | EV_MAJOR_SLICE | EV_MAJOR_FINISH_CYCLE | EV_MINOR_CLEAR
  | EV_MINOR_FINALIZERS_OLDIFY | EV_MINOR_GLOBAL_ROOTS | EV_MINOR_LEAVE_BARRIER | EV_STW_API_BARRIER
  | EV_STW_HANDLER | EV_STW_LEADER | EV_MAJOR_FINISH_SWEEPING | EV_MAJOR_MEMPROF_CLEAN
  | EV_MINOR_FINALIZERS_ADMIN | EV_MINOR_REMEMBERED_SET | EV_MINOR_REMEMBERED_SET_PROMOTE
  | EV_MINOR_LOCAL_ROOTS_PROMOTE | EV_DOMAIN_CONDITION_WAIT | EV_DOMAIN_RESIZE_HEAP_RESERVATION
  | EV_COMPACT | EV_COMPACT_EVACUATE | EV_COMPACT_FORWARD | EV_COMPACT_RELEASE

type lifecycle =
  | EV_RING_START | EV_RING_STOP | EV_RING_PAUSE | EV_RING_RESUME | EV_FORK_PARENT | EV_FORK_CHILD
  | EV_DOMAIN_SPAWN | EV_DOMAIN_TERMINATE

(* The tables are in the order of the constructors. *)
let name_in table constructor = table.((Obj.magic constructor : int))

let counter_names =
  [| "force_minor_alloc_small"; "force_minor_make_vect"; "force_minor_set_minor_heap_size";
     "force_minor_memprof"; "minor_promoted"; "minor_allocated"; "request_major_alloc_shr";
     "request_major_adjust_gc_speed"; "request_minor_realloc_ref_table";
     "request_minor_realloc_ephe_ref_table"; "request_minor_realloc_custom_table";
     "major_heap_pool_words"; "major_heap_pool_live_words"; "major_heap_large_words";
     "major_heap_pool_frag_words"; "major_heap_pool_live_blocks"; "major_heap_large_blocks";
     "major_heap_words"; "major_allocated_words"; "major_allocated_work"; "major_dependent_work";
     "major_extra_work"; "major_work_counter"; "major_alloc_counter"; "major_slice_target";
     "major_slice_budget" |]

let phase_names =
  [| "explicit_gc_set"; "explicit_gc_stat"; "explicit_gc_minor"; "explicit_gc_major";
     "explicit_gc_full_major"; "explicit_gc_compact"; "major"; "major_sweep"; "major_mark_roots";
     "major_memprof_roots"; "major_mark"; "minor"; "minor_local_roots"; "minor_memprof_roots";
     "minor_memprof_clean"; "minor_finalized"; "explicit_gc_major_slice"; "finalise_update_first";
     "finalise_update_last"; "interrupt_remote"; "major_ephe_mark"; "major_ephe_sweep";
     "major_finish_marking"; "major_gc_cycle_domains"; "major_gc_phase_change"; "major_gc_stw";
     "major_mark_opportunistic"; "major_slice"; "major_finish_cycle"; "minor_clear";
     "minor_finalizers_oldify"; "minor_global_roots"; "minor_leave_barrier"; "stw_api_barrier";
     "stw_handler"; "stw_leader"; "major_finish_sweeping"; "major_memprof_clean";
     "minor_finalizers_admin"; "minor_remembered_set"; "minor_remembered_set_promote";
     "minor_local_roots_promote"; "domain_condition_wait"; "domain_resize_heap_reservation";
     "compaction"; "compaction_evacuate"; "compaction_forward"; "compaction_release" |]

let lifecycle_names =
  [| "ring_start"; "ring_stop"; "ring_pause"; "ring_resume"; "fork_parent"; "fork_child";
     "domain_spawn"; "domain_terminate" |]

let runtime_counter_name (counter : runtime_counter) = name_in counter_names counter
let runtime_phase_name (phase : runtime_phase) = name_in phase_names phase
let lifecycle_name (change : lifecycle) = name_in lifecycle_names change

module Timestamp = struct
  type t = int64

  let to_int64 time = time
end

(* The runtime's EventKind. *)
type kind = Collecting | Collected | Changed | Own
type event = { number : int; time : int64; domain : int; kind : kind; code : int; data : bytes }

external is_on : unit -> bool = "cria_events_are_on" [@@noalloc]
external switch : bool -> unit = "cria_events_switch"
external log : kind -> int -> bytes -> int -> unit = "cria_events_log"
external first_from : int -> event = "cria_events_read"
external logged : unit -> int = "cria_events_count"
external process_id : unit -> int = "caml_unix_getpid"

module Type = struct
  type 'a t = { id : 'a Type.Id.t; encode : bytes -> 'a -> int; decode : bytes -> int -> 'a }
  type span = Begin | End

  let register ~encode ~decode = { id = Type.Id.make (); encode; decode }

  let as_number to_int of_int =
    register
      ~encode:(fun buffer v -> Bytes.set_int64_ne buffer 0 (Int64.of_int (to_int v)); 8)
      ~decode:(fun buffer _ -> of_int (Int64.to_int (Bytes.get_int64_ne buffer 0)))

  let unit = as_number (fun () -> 0) ignore
  let int = as_number Fun.id Fun.id
  let span = as_number (function Begin -> 0 | End -> 1) (function 0 -> Begin | _ -> End)
end

module User = struct
  type tag = ..
  type 'value t = { index : int; name : string; tag : tag; content : 'value Type.t }
  type any = Any : 'value t -> any

  let registered : any array Atomic.t = Atomic.make [||]

  let rec register name tag content =
    let earlier = Atomic.get registered in
    let event = { index = Array.length earlier; name; tag; content } in
    if Atomic.compare_and_set registered earlier (Array.append earlier [| Any event |]) then event
    else register name tag content

  let write event v =
    if is_on () then begin
      let buffer = Bytes.create 1024 in
      log Own event.index buffer (event.content.encode buffer v)
    end

  let name event = event.name
  let tag event = event.tag
end

module Callbacks = struct
  type reader = Reader : 'a Type.t * (int -> Timestamp.t -> 'a User.t -> 'a -> unit) -> reader

  type t = {
    runtime_begin : int -> Timestamp.t -> runtime_phase -> unit;
    runtime_end : int -> Timestamp.t -> runtime_phase -> unit;
    lifecycle : int -> Timestamp.t -> lifecycle -> int option -> unit;
    lost_events : int -> int -> unit;
    readers : reader list;
  }

  let pass _ _ _ = ()

  let create ?(runtime_begin = pass) ?(runtime_end = pass) ?runtime_counter:_ ?alloc:_
      ?(lifecycle = fun _ -> pass) ?(lost_events = fun _ _ -> ()) () =
    { runtime_begin; runtime_end; lifecycle; lost_events; readers = [] }

  let add_user_event content read callbacks =
    { callbacks with readers = callbacks.readers @ [ Reader (content, read) ] }

  let offer (type a) event (own : a User.t) (Reader (content, read)) =
    match Stdlib.Type.Id.provably_equal content.id own.content.id with
    | Some Equal -> read event.domain event.time own (own.content.decode event.data (Bytes.length event.data))
    | None -> ()

  let call callbacks ({ domain; time; code; _ } as event) =
    let phase = if code = 0 then EV_MINOR else EV_MAJOR in
    match event.kind with
    | Collecting -> callbacks.runtime_begin domain time phase
    | Collected -> callbacks.runtime_end domain time phase
    | Changed ->
        let change : lifecycle = Obj.magic code in
        callbacks.lifecycle domain time change (if change = EV_RING_START then Some (process_id ()) else None)
    | Own ->
        let (User.Any own) = (Atomic.get User.registered).(code) in
        List.iter (offer event own) callbacks.readers
end

let is_started = Atomic.make false
let announce (change : lifecycle) = log Changed (Obj.magic change) Bytes.empty 0
let start () = if not (Atomic.exchange is_started true) then (switch true; announce EV_RING_START)
let pause () = if is_on () then (announce EV_RING_PAUSE; switch false)
let resume () = if Atomic.get is_started && not (is_on ()) then (switch true; announce EV_RING_RESUME)
let path () = None

type cursor = { mutable next : int; mutable is_open : bool }

let create_cursor = function
  | Some _ -> failwith "Runtime_events: Cria cannot read the events of another process"
  | None when not (Atomic.get is_started) -> failwith "Runtime_events: no ring for current process. Was runtime_events started?"
  | None -> { next = 0; is_open = true }

let free_cursor cursor = cursor.is_open <- false

(* It stops at the events that were there when it began, since the callbacks may cause more. *)
let read_poll cursor (callbacks : Callbacks.t) most =
  if not cursor.is_open then failwith "Runtime_events: invalid or closed cursor";
  let last = logged () and most = match most with Some n when n > 0 -> n | _ -> max_int in
  let rec read count =
    if count = most || cursor.next >= last then count
    else
      let event = first_from cursor.next in
      let lost = event.number - cursor.next in
      cursor.next <- event.number + 1;
      if lost > 0 then callbacks.lost_events event.domain lost;
      Callbacks.call callbacks event;
      read (count + 1)
  in
  read 0

let () = if Sys.getenv_opt "OCAML_RUNTIME_EVENTS_START" <> None then start ()
