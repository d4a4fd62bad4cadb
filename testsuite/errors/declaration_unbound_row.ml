type t = [> `A ]
