(** Synchronous channels between threads, in the style of Concurrent ML. An event describes a
    communication; nothing happens until {!sync}, {!select} or {!poll}. *)

type 'a channel

val new_channel : unit -> 'a channel

type +'a event
(** A communication whose result is an ['a]. *)

val send : 'a channel -> 'a -> unit event
(** Happens when another thread receives the value. *)

val receive : 'a channel -> 'a event
(** Happens when another thread sends a value. *)

val always : 'a -> 'a event
(** Can happen at any time. *)

val choose : 'a event list -> 'a event
(** Happens as exactly one of the events does. *)

val wrap : 'a event -> ('a -> 'b) -> 'b event
(** Passes the event's result through the function. *)

val wrap_abort : 'a event -> (unit -> unit) -> 'a event
(** Calls the function if the event is offered but not chosen. *)

val guard : (unit -> 'a event) -> 'a event
(** Calls the function for a fresh event at each synchronisation. *)

val sync : 'a event -> 'a
(** Waits for the event to happen. *)

val select : 'a event list -> 'a
(** {!sync} on {!choose}. *)

val poll : 'a event -> 'a option
(** Makes the event happen if it can at once, and otherwise returns [None]. *)
