// Opening, reading and writing file descriptors.
#include "runtime/prims/unix/unix.h"

#include "runtime/prims/bigarray/bigarray.h"
#include "runtime/prims/channel.h"
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>

value caml_unix_open(value path, value flags, value permissions) {
    static const int bits[] = {O_RDONLY, O_WRONLY, O_RDWR, O_NONBLOCK, O_APPEND,
                               O_CREAT,  O_TRUNC,  O_EXCL, O_NOCTTY,   O_DSYNC,
                               O_SYNC,   O_RSYNC,  0,      O_CLOEXEC,  0};
    const char *name = PATH(path, "open");
    int mode = caml_convert_flag_list(flags, bits);
    return Val_long(checked(BLOCKING(open(name, mode, Int_val(permissions))), "open", name));
}

value caml_unix_close(value fd) {
    return done(BLOCKING(close(Int_val(fd))), "close", NULL);
}

value caml_unix_fsync(value fd) {
    return done(BLOCKING(fsync(Int_val(fd))), "fsync", NULL);
}

value caml_unix_isatty(value fd) {
    return Val_bool(isatty(Int_val(fd)));
}

value caml_unix_dup(value cloexec, value fd) {
    int command = caml_unix_cloexec_p(cloexec) ? F_DUPFD_CLOEXEC : F_DUPFD;
    return Val_long(checked(fcntl(Int_val(fd), command, 0), "dup", NULL));
}

value caml_unix_dup2(value cloexec, value source, value target) {
    bool closes = caml_unix_cloexec_p(cloexec);
    if (source != target)
        return done(dup3(Int_val(source), Int_val(target), closes ? O_CLOEXEC : 0), "dup2", NULL);
    if (Is_none(cloexec))
        return Val_unit;
    return done(fcntl(Int_val(target), F_SETFD, closes ? FD_CLOEXEC : 0), "dup2", NULL);
}

value caml_unix_pipe(value cloexec, value unit CAMLunused) {
    int ends[2];
    checked(pipe2(ends, caml_unix_cloexec_p(cloexec) ? O_CLOEXEC : 0), "pipe", NULL);
    return RECORD(Val_int(ends[0]), Val_int(ends[1]));
}

static value set_blocking(value fd, int bit, const char *call) {
    int flags = (int)checked(fcntl(Int_val(fd), F_GETFL), call, NULL);
    return done(fcntl(Int_val(fd), F_SETFL, (flags & ~O_NONBLOCK) | bit), call, NULL);
}

value caml_unix_set_nonblock(value fd) {
    return set_blocking(fd, O_NONBLOCK, "set_nonblock");
}

value caml_unix_clear_nonblock(value fd) {
    return set_blocking(fd, 0, "clear_nonblock");
}

value caml_unix_set_close_on_exec(value fd) {
    caml_unix_set_cloexec(Int_val(fd), "set_close_on_exec", Nothing);
    return Val_unit;
}

value caml_unix_clear_close_on_exec(value fd) {
    caml_unix_clear_cloexec(Int_val(fd), "clear_close_on_exec", Nothing);
    return Val_unit;
}

// Channels suit streams of bytes only.
static int stream(value fd, const char *call) {
    struct stat status;
    int type = 0;
    socklen_t size = sizeof type;
    checked(fstat(Int_val(fd), &status), call, NULL);
    if (S_ISSOCK(status.st_mode))
        checked(getsockopt(Int_val(fd), SOL_SOCKET, SO_TYPE, &type, &size), call, NULL);
    if (S_ISDIR(status.st_mode) || (S_ISSOCK(status.st_mode) && type != SOCK_STREAM))
        caml_unix_error(EINVAL, call, Nothing);
    return Int_val(fd);
}

value caml_unix_inchannel_of_filedescr(value fd) {
    return channel_open(stream(fd, "in_channel_of_descr"), false);
}

value caml_unix_outchannel_of_filedescr(value fd) {
    return channel_open(stream(fd, "out_channel_of_descr"), true);
}

// Reading and writing

value caml_unix_read(value fd, value bytes, value offset, value length) {
    CAMLparam1(bytes);
    char buffer[UNIX_BUFFER_SIZE];
    size_t room = MIN(Unsigned_long_val(length), sizeof buffer);
    size_t count = (size_t)checked(BLOCKING(read(Int_val(fd), buffer, room)), "read", NULL);
    memcpy(Bp_val(bytes) + Long_val(offset), buffer, count);
    CAMLreturn(Val_long(count));
}

value caml_unix_read_bigarray(value fd, value array, value offset, value length) {
    CAMLparam1(array);
    char *data = (char *)Caml_ba_data_val(array) + Long_val(offset);
    ssize_t count = BLOCKING(read(Int_val(fd), data, Unsigned_long_val(length)));
    CAMLreturn(Val_long(checked(count, "read_bigarray", NULL)));
}

// `source` is bytes or a bigarray. If the descriptor would block after some progress, that counts.
static value write_slice(value fd, value source, value offset, value length, bool single,
                         const char *call) {
    CAMLparam1(source);
    char buffer[UNIX_BUFFER_SIZE];
    size_t written = 0, total = Unsigned_long_val(length);
    while (written < total && !(single && written > 0)) {
        size_t start = Unsigned_long_val(offset) + written, size = total - written;
        const char *data = buffer;
        if (Tag_val(source) == String_tag) {
            size = MIN(size, sizeof buffer);
            memcpy(buffer, String_val(source) + start, size);
        } else {
            data = (char *)Caml_ba_data_val(source) + start;
        }
        ssize_t count = BLOCKING(write(Int_val(fd), data, size));
        if (count == -1 && errno == EAGAIN && written > 0)
            break;
        written += (size_t)checked(count, call, NULL);
    }
    CAMLreturn(Val_long(written));
}

value caml_unix_write(value fd, value bytes, value offset, value length) {
    return write_slice(fd, bytes, offset, length, false, "write");
}

value caml_unix_single_write(value fd, value bytes, value offset, value length) {
    return write_slice(fd, bytes, offset, length, true, "single_write");
}

value caml_unix_write_bigarray(value fd, value array, value offset, value length, value single) {
    return write_slice(fd, array, offset, length, Bool_val(single), "write_bigarray");
}

// Positions and locks

static int64_t seek(value fd, int64_t offset, value origin) {
    static const int origins[] = {SEEK_SET, SEEK_CUR, SEEK_END};
    return checked(BLOCKING(lseek(Int_val(fd), offset, origins[Int_val(origin)])), "lseek", NULL);
}

value caml_unix_lseek(value fd, value offset, value origin) {
    int64_t position = seek(fd, Long_val(offset), origin);
    if (position > Max_long)
        caml_unix_error(EOVERFLOW, "lseek", Nothing);
    return Val_long(position);
}

value caml_unix_lseek_64(value fd, value offset, value origin) {
    return caml_copy_int64(seek(fd, Int64_val(offset), origin));
}

value caml_unix_ftruncate(value fd, value size) {
    return done(BLOCKING(ftruncate(Int_val(fd), Long_val(size))), "ftruncate", NULL);
}

value caml_unix_ftruncate_64(value fd, value boxed_size) {
    int64_t size = Int64_val(boxed_size);
    return done(BLOCKING(ftruncate(Int_val(fd), size)), "ftruncate", NULL);
}

value caml_unix_lockf(value fd, value command, value length) {
    static const struct {
        int operation;
        short type;
    } commands[] = {{F_SETLK, F_UNLCK}, {F_SETLKW, F_WRLCK}, {F_SETLK, F_WRLCK},
                    {F_GETLK, F_WRLCK}, {F_SETLKW, F_RDLCK}, {F_SETLK, F_RDLCK}};
    int operation = commands[Int_val(command)].operation;
    struct flock lock = {
        .l_type = commands[Int_val(command)].type, .l_whence = SEEK_CUR, .l_len = Long_val(length)};
    checked(BLOCKING(fcntl(Int_val(fd), operation, &lock)), "lockf", NULL);
    if (operation == F_GETLK && lock.l_type != F_UNLCK)
        caml_unix_error(EACCES, "lockf", Nothing);
    return Val_unit;
}

// Waiting

static void add_to_set(value list, fd_set *set, int *limit) {
    FD_ZERO(set);
    for (; list != Val_emptylist; list = Field(list, 1)) {
        intnat fd = Long_val(Field(list, 0));
        if (fd < 0 || fd >= FD_SETSIZE)
            caml_unix_error(EINVAL, "select", Nothing);
        FD_SET(fd, set);
        *limit = MAX(*limit, (int)fd + 1);
    }
}

static value members_of_set(value list, const fd_set *set) {
    CAMLparam1(list);
    value ready = Val_emptylist;
    for (; list != Val_emptylist; list = Field(list, 1))
        if (FD_ISSET(Int_val(Field(list, 0)), set))
            ready = caml_alloc_2(Tag_cons, Field(list, 0), ready);
    CAMLreturn(ready);
}

value caml_unix_select(value readers, value writers, value exceptional, value seconds) {
    CAMLparam0();
    value lists[] = {readers, writers, exceptional};
    CAMLxparamN(lists, 3);
    fd_set sets[3];
    int limit = 0;
    for (int i = 0; i < 3; i++)
        add_to_set(lists[i], &sets[i], &limit);
    struct timeval time = timeval_of(MIN(Double_val(seconds), INT_MAX));
    struct timeval *timeout = Double_val(seconds) < 0 ? NULL : &time;
    checked(BLOCKING(select(limit, &sets[0], &sets[1], &sets[2], timeout)), "select", NULL);
    for (int i = 0; i < 3; i++)
        lists[i] = members_of_set(lists[i], &sets[i]);
    CAMLreturn(caml_alloc_3(0, lists[0], lists[1], lists[2]));
}

// Mapping

// Fits a slowest dimension of -1 to the file, or else the file to the array. Gives the data's size.
static uintnat fit_mapping(int fd, int64_t start, int flags, int rank, intnat *sizes) {
    int slowest = flags & CAML_BA_FORTRAN_LAYOUT ? rank - 1 : 0;
    bool open_ended = rank > 0 && sizes[slowest] == -1;
    struct stat status;
    uintnat bytes;
    if (open_ended)
        sizes[slowest] = 1;
    for (int i = 0; i < rank; i++)
        if (sizes[i] < 0)
            caml_invalid_argument("Unix.map_file: negative dimension");
    if (!bigarray_measure(flags, rank, sizes, &bytes))
        caml_raise_out_of_memory();
    checked(fstat(fd, &status), "map_file", NULL);
    int64_t available = status.st_size - start;
    if (!open_ended) {
        if (bytes > 0 && available < (int64_t)bytes)
            checked(pwrite(fd, "", 1, start + (int64_t)bytes - 1), "map_file", NULL);
        return bytes;
    }
    if (available < 0)
        caml_failwith("Unix.map_file: file position exceeds file size");
    if (bytes == 0 || (uint64_t)available % bytes != 0 || available > Max_long)
        caml_failwith("Unix.map_file: file size doesn't match array dimensions");
    sizes[slowest] = (intnat)((uint64_t)available / bytes);
    return (uintnat)available;
}

value caml_unix_map_file(value fd, value kind, value layout, value shared, value dimensions,
                         value position) {
    int flags = Caml_ba_kind_val(kind) | Caml_ba_layout_val(layout);
    int64_t start = Int64_val(position);
    intnat sizes[CAML_BA_MAX_NUM_DIMS];
    int rank = bigarray_read_sizes(dimensions, sizes, -1, "Unix.map_file");
    uintnat bytes = fit_mapping(Int_val(fd), start, flags, rank, sizes);
    if (bytes == 0)
        return caml_ba_alloc(flags, rank, NULL, sizes);
    uintnat lead = (uintnat)(start % sysconf(_SC_PAGESIZE));
    char *mapping =
        mmap(NULL, lead + bytes, PROT_READ | PROT_WRITE,
             Bool_val(shared) ? MAP_SHARED : MAP_PRIVATE, Int_val(fd), start - (int64_t)lead);
    if (mapping == MAP_FAILED)
        unix_fail("map_file", NULL);
    struct caml_ba_proxy *proxy = caml_stat_alloc(sizeof *proxy);
    *proxy = (struct caml_ba_proxy){1, mapping, lead + bytes};
    value array = caml_ba_alloc(flags | CAML_BA_MAPPED_FILE, rank, mapping + lead, sizes);
    Caml_ba_array_val(array)->proxy = proxy;
    return array;
}

value caml_unix_map_file_bytecode(value *a, int count CAMLunused) {
    return caml_unix_map_file(a[0], a[1], a[2], a[3], a[4], a[5]);
}
