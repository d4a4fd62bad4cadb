type any = Any : 'a -> any

let content (Any x) = x
