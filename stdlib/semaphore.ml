type gate = { lock : Mutex.t; opened : Condition.t; mutable permits : int }

let gate permits = { lock = Mutex.create (); opened = Condition.create (); permits }

let add_permit count gate =
  Mutex.protect gate.lock (fun () ->
      gate.permits <- count gate.permits;
      Condition.signal gate.opened)

let take_permit gate =
  Mutex.protect gate.lock (fun () ->
      while gate.permits = 0 do
        Condition.wait gate.opened gate.lock
      done;
      gate.permits <- gate.permits - 1)

let try_take_permit gate =
  Mutex.protect gate.lock (fun () ->
      let available = gate.permits > 0 in
      if available then gate.permits <- gate.permits - 1;
      available)

module Counting = struct
  type t = gate

  let make permits =
    if permits >= 0 then gate permits
    else invalid_arg "Semaphore.Counting.init: wrong initial value"

  let one_more permits =
    if permits = max_int then raise (Sys_error "Semaphore.Counting.release: overflow");
    permits + 1

  let release gate = add_permit one_more gate
  let acquire = take_permit
  let try_acquire = try_take_permit
  let get_value gate = gate.permits
end

module Binary = struct
  type t = gate

  let make available = gate (Bool.to_int available)
  let release gate = add_permit (fun _ -> 1) gate
  let acquire = take_permit
  let try_acquire = try_take_permit
end
