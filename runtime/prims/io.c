// The primitives on channels. Those that move bytes register roots only when they take the lock.
#include "common/abi/values.h"
#include "runtime/prims/alias.h"
#include "runtime/prims/channel.h"

#include <caml/alloc.h>
#include <caml/fail.h>
#include <caml/memory.h>
#include <caml/sys.h>
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

// Opening and settings

value caml_ml_open_descriptor_in(value fd) {
    return channel_open(Int_val(fd), false);
}

value caml_ml_open_descriptor_out(value fd) {
    return channel_open(Int_val(fd), true);
}

value caml_ml_close_channel(value boxed) {
    CAMLparam1(boxed);
    channel_close(channel_lock(boxed));
    channel_unlock();
    CAMLreturn(Val_unit);
}

value caml_ml_out_channels_list(CAMLunused value unit) {
    return channel_list_outputs();
}

value caml_ml_set_channel_name(value boxed, value name) {
    char *copy = caml_stat_strdup(String_val(name));
    caml_stat_free(channel_of(boxed)->name);
    channel_of(boxed)->name = copy;
    return Val_unit;
}

value caml_channel_descriptor(value boxed) {
    if (channel_of(boxed)->fd < 0) {
        errno = EBADF;
        caml_sys_error(NO_ARG);
    }
    return Val_int(channel_of(boxed)->fd);
}

value caml_sys_isatty(value boxed) {
    return Val_bool(isatty(channel_of(boxed)->fd));
}

// -1 unless the channel is a terminal.
value caml_terminfo_rows(value boxed) {
    struct winsize size;
    return Val_int(ioctl(channel_of(boxed)->fd, TIOCGWINSZ, &size) == 0 ? size.ws_row : -1);
}

// Text and binary mode are the same on every target.
value caml_ml_set_binary_mode(CAMLunused value boxed, CAMLunused value is_binary) {
    return Val_unit;
}

value caml_ml_is_binary_mode(CAMLunused value boxed) {
    return Val_true;
}

value caml_ml_enable_runtime_warnings(value enabled) {
    channel_warnings = Bool_val(enabled);
    return Val_unit;
}

value caml_ml_runtime_warnings_enabled(CAMLunused value unit) {
    return Val_bool(channel_warnings);
}

// Output

value caml_ml_flush(value boxed) {
    CAMLparam1(boxed);
    channel_flush(channel_lock(boxed));
    channel_unlock();
    CAMLreturn(Val_unit);
}

value caml_ml_set_buffered(value boxed, value is_buffered) {
    channel_of(boxed)->is_unbuffered = !Bool_val(is_buffered);
    return Bool_val(is_buffered) ? Val_unit : caml_ml_flush(boxed);
}

value caml_ml_is_buffered(value boxed) {
    return Val_bool(!channel_of(boxed)->is_unbuffered);
}

static __attribute__((noinline)) value write_from_c(value boxed, const void *bytes, size_t length) {
    CAMLparam1(boxed);
    channel_write(channel_lock(boxed), bytes, length);
    channel_unlock();
    CAMLreturn(Val_unit);
}

value caml_ml_output_char(value boxed, value character) {
    Channel *channel = channel_of(boxed);
    if (UNLIKELY(!channel_is_free(channel) || channel->next == channel->end))
        return write_from_c(boxed, &(char){(char)Long_val(character)}, 1);
    *channel->next++ = (char)Long_val(character);
    return Val_unit;
}

value caml_ml_output_int(value boxed, value number) {
    uint32_t big_endian = __builtin_bswap32((uint32_t)Long_val(number));
    return write_from_c(boxed, &big_endian, sizeof big_endian);
}

static __attribute__((noinline)) value write_in_parts(value boxed, value bytes, size_t index,
                                                      size_t end) {
    CAMLparam2(boxed, bytes);
    Channel *channel = channel_lock(boxed);
    while (index < end) {
        if (channel_available(channel) == 0)
            channel_drain(channel);
        size_t count = MIN(end - index, channel_available(channel));
        memcpy(channel->next, &Byte(bytes, index), count);
        channel->next += count;
        index += count;
    }
    if (channel->is_unbuffered)
        channel_flush(channel);
    channel_unlock();
    CAMLreturn(Val_unit);
}

value caml_ml_output_bytes(value boxed, value bytes, value index, value length) {
    Channel *channel = channel_of(boxed);
    size_t first = (size_t)Long_val(index), count = (size_t)Long_val(length);
    if (UNLIKELY(!channel_is_free(channel) || count > channel_available(channel)))
        return write_in_parts(boxed, bytes, first, first + count);
    char *room = channel->next;
    channel->next += count;
    memcpy(room, &Byte(bytes, first), count);
    return Val_unit;
}

value caml_ml_output(value, value, value, value) ALIAS_OF(caml_ml_output_bytes);

static char *bigarray_byte(value array, value index) {
    return (char *)Field(array, BIGARRAY_DATA_FIELD) + Long_val(index);
}

value caml_ml_output_bigarray(value boxed, value array, value index, value length) {
    CAMLparam1(array);
    CAMLreturn(write_from_c(boxed, bigarray_byte(array, index), (size_t)Long_val(length)));
}

// Input

// Takes `count` bytes, as a number with its highest byte first.
static __attribute__((noinline)) uint32_t take_number(value boxed, size_t count) {
    CAMLparam1(boxed);
    Channel *channel = channel_lock(boxed);
    while (channel_available(channel) < count) {
        if (!channel_fill(channel)) {
            channel->next = channel->end;
            caml_raise_end_of_file();
        }
    }
    uint32_t number = 0;
    while (count-- > 0)
        number = number << 8 | (unsigned char)*channel->next++;
    channel_unlock();
    CAMLreturnT(uint32_t, number);
}

value caml_ml_input_char(value boxed) {
    Channel *channel = channel_of(boxed);
    if (UNLIKELY(!channel_is_free(channel) || channel->next == channel->end))
        return Val_int(take_number(boxed, 1));
    return Val_int((unsigned char)*channel->next++);
}

value caml_ml_input_int(value boxed) {
    return Val_long((int32_t)take_number(boxed, sizeof(int32_t)));
}

value caml_ml_input(value boxed, value bytes, value index, value length) {
    Channel *channel = channel_of(boxed);
    size_t wanted = Unsigned_long_val(length);
    if (channel_is_free(channel) && channel_available(channel) > 0)
        return Val_long(channel_read(channel, &Byte(bytes, Long_val(index)), wanted));
    CAMLparam2(boxed, bytes);
    channel_lock(boxed);
    while (wanted > 0 && channel_available(channel) == 0)
        if (!channel_fill(channel))
            wanted = 0;
    size_t count = channel_read(channel, &Byte(bytes, Long_val(index)), wanted);
    channel_unlock();
    CAMLreturn(Val_long(count));
}

value caml_ml_input_bigarray(value boxed, value array, value index, value length) {
    CAMLparam2(boxed, array);
    Channel *channel = channel_lock(boxed);
    size_t count = channel_read(channel, bigarray_byte(array, index), (size_t)Long_val(length));
    channel_unlock();
    CAMLreturn(Val_long(count));
}

// With its newline, or 0 if that is not in the buffer.
static intnat line_length(const Channel *channel) {
    const char *newline = memchr(channel->next, '\n', channel_available(channel));
    return newline ? newline + 1 - channel->next : 0;
}

// The length of the next line, once that is in the buffer. If the file ends or the buffer fills
// first, minus the number of bytes in the buffer.
value caml_ml_input_scan_line(value boxed) {
    Channel *channel = channel_of(boxed);
    intnat length = channel_is_free(channel) ? line_length(channel) : 0;
    if (length > 0)
        return Val_long(length);
    CAMLparam1(boxed);
    channel_lock(boxed);
    while (!(length = line_length(channel)) && channel_available(channel) < CHANNEL_BUFFER_SIZE &&
           channel_fill(channel))
        continue;
    length = length > 0 ? length : channel->next - channel->end;
    channel_unlock();
    CAMLreturn(Val_long(length));
}

// Positions

static value small_position(int64_t position) {
    if (position > Max_long) {
        errno = EOVERFLOW;
        caml_sys_error(NO_ARG);
    }
    return Val_long(position);
}

static value seek(value boxed, int64_t position) {
    CAMLparam1(boxed);
    channel_seek(channel_lock(boxed), position);
    channel_unlock();
    CAMLreturn(Val_unit);
}

static int64_t size_of(value boxed) {
    CAMLparam1(boxed);
    int64_t size = channel_size(channel_lock(boxed));
    channel_unlock();
    CAMLreturnT(int64_t, size);
}

static int64_t position_of(value boxed) {
    CAMLparam1(boxed);
    int64_t position = channel_position(channel_lock(boxed));
    channel_unlock();
    CAMLreturnT(int64_t, position);
}

value caml_ml_seek_in(value boxed, value position) {
    return seek(boxed, Long_val(position));
}

value caml_ml_seek_in_64(value boxed, value position) {
    return seek(boxed, Int64_val(position));
}

value caml_ml_pos_in(value boxed) {
    return small_position(position_of(boxed));
}

value caml_ml_pos_in_64(value boxed) {
    return caml_copy_int64(position_of(boxed));
}

value caml_ml_channel_size(value boxed) {
    return small_position(size_of(boxed));
}

value caml_ml_channel_size_64(value boxed) {
    return caml_copy_int64(size_of(boxed));
}

value caml_ml_seek_out(value, value) ALIAS_OF(caml_ml_seek_in);
value caml_ml_seek_out_64(value, value) ALIAS_OF(caml_ml_seek_in_64);
value caml_ml_pos_out(value) ALIAS_OF(caml_ml_pos_in);
value caml_ml_pos_out_64(value) ALIAS_OF(caml_ml_pos_in_64);
