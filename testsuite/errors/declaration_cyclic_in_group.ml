type 'a cell = < content : 'a >
and t = t cell
