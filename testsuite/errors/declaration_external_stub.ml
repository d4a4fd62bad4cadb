external sqrt : float -> float = "root" [@@unboxed]
