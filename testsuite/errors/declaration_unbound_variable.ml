type 'key table = ('key * 'value) list
