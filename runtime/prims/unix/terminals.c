// The settings of terminals.
#include "runtime/prims/unix/unix.h"

#include <termios.h>

typedef enum {
    INPUT,
    OUTPUT,
    CONTROL,
    LOCAL,
    CHARACTER,
    OUT_SPEED,
    IN_SPEED,
    BITS,
    STOP_BITS
} Place;

// The fields of Unix.terminal_io, in order: a bit of one of four words, or the index of a
// character.
static const struct {
    Place place;
    unsigned which;
} fields[] = {
    {INPUT, IGNBRK},     {INPUT, BRKINT},    {INPUT, IGNPAR},
    {INPUT, PARMRK},     {INPUT, INPCK},     {INPUT, ISTRIP},
    {INPUT, INLCR},      {INPUT, IGNCR},     {INPUT, ICRNL},
    {INPUT, IXON},       {INPUT, IXOFF},     {OUTPUT, OPOST},
    {OUT_SPEED},         {IN_SPEED},         {BITS},
    {STOP_BITS},         {CONTROL, CREAD},   {CONTROL, PARENB},
    {CONTROL, PARODD},   {CONTROL, HUPCL},   {CONTROL, CLOCAL},
    {LOCAL, ISIG},       {LOCAL, ICANON},    {LOCAL, NOFLSH},
    {LOCAL, ECHO},       {LOCAL, ECHOE},     {LOCAL, ECHOK},
    {LOCAL, ECHONL},     {CHARACTER, VINTR}, {CHARACTER, VQUIT},
    {CHARACTER, VERASE}, {CHARACTER, VKILL}, {CHARACTER, VEOF},
    {CHARACTER, VEOL},   {CHARACTER, VMIN},  {CHARACTER, VTIME},
    {CHARACTER, VSTART}, {CHARACTER, VSTOP},
};

// A setting as the system and as OCaml write it.
typedef struct {
    unsigned code;
    int number;
} Choice;

#define SPEED(baud)                                                                                \
    { B##baud, baud }
static const Choice speeds[] = {
    SPEED(9600),    SPEED(0),       SPEED(50),      SPEED(75),      SPEED(110),     SPEED(134),
    SPEED(150),     SPEED(200),     SPEED(300),     SPEED(600),     SPEED(1200),    SPEED(1800),
    SPEED(2400),    SPEED(4800),    SPEED(19200),   SPEED(38400),   SPEED(57600),   SPEED(115200),
    SPEED(230400),  SPEED(460800),  SPEED(500000),  SPEED(576000),  SPEED(921600),  SPEED(1000000),
    SPEED(1152000), SPEED(1500000), SPEED(2000000), SPEED(2500000), SPEED(3000000), SPEED(3500000),
    SPEED(4000000),
};
static const Choice sizes[] = {{CS5, 5}, {CS6, 6}, {CS7, 7}, {CS8, 8}};
static const Choice stops[] = {{0, 1}, {CSTOPB, 2}};

// An unknown code counts as the first choice.
static int number_of(unsigned code, const Choice *choices, size_t count) {
    while (--count > 0 && choices[count].code != code)
        continue;
    return choices[count].number;
}

static unsigned code_of(int number, const Choice *choices, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (choices[i].number == number)
            return choices[i].code;
    caml_unix_error(EINVAL, "tcsetattr", Nothing);
}

static tcflag_t *word_at(struct termios *t, Place place) {
    tcflag_t *const words[] = {&t->c_iflag, &t->c_oflag, &t->c_cflag, &t->c_lflag};
    return words[place];
}

static int get_field(struct termios *t, Place place, unsigned which) {
    switch (place) {
    case CHARACTER:
        return t->c_cc[which];
    case OUT_SPEED:
        return number_of(cfgetospeed(t), speeds, COUNT_OF(speeds));
    case IN_SPEED:
        return number_of(cfgetispeed(t), speeds, COUNT_OF(speeds));
    case BITS:
        return number_of(t->c_cflag & CSIZE, sizes, COUNT_OF(sizes));
    case STOP_BITS:
        return number_of(t->c_cflag & CSTOPB, stops, COUNT_OF(stops));
    default:
        return (*word_at(t, place) & which) != 0;
    }
}

static void set_bits(tcflag_t *word, unsigned mask, unsigned bits) {
    *word = (*word & ~mask) | bits;
}

static void set_field(struct termios *t, Place place, unsigned which, int number) {
    if (place == CHARACTER)
        t->c_cc[which] = (cc_t)number;
    else if (place == OUT_SPEED)
        cfsetospeed(t, code_of(number, speeds, COUNT_OF(speeds)));
    else if (place == IN_SPEED)
        cfsetispeed(t, code_of(number, speeds, COUNT_OF(speeds)));
    else if (place == BITS)
        set_bits(&t->c_cflag, CSIZE, code_of(number, sizes, COUNT_OF(sizes)));
    else if (place == STOP_BITS)
        set_bits(&t->c_cflag, CSTOPB, code_of(number, stops, COUNT_OF(stops)));
    else
        set_bits(word_at(t, place), which, number ? which : 0);
}

value caml_unix_tcgetattr(value fd) {
    struct termios t;
    checked(tcgetattr(Int_val(fd), &t), "tcgetattr", NULL);
    value record = caml_alloc_tuple(COUNT_OF(fields));
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        Field(record, i) = Val_int(get_field(&t, fields[i].place, fields[i].which));
    return record;
}

value caml_unix_tcsetattr(value fd, value when, value record) {
    static const int moments[] = {TCSANOW, TCSADRAIN, TCSAFLUSH};
    struct termios t;
    checked(tcgetattr(Int_val(fd), &t), "tcsetattr", NULL);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        set_field(&t, fields[i].place, fields[i].which, Int_val(Field(record, i)));
    return done(BLOCKING(tcsetattr(Int_val(fd), moments[Int_val(when)], &t)), "tcsetattr", NULL);
}

value caml_unix_tcsendbreak(value fd, value duration) {
    return done(BLOCKING(tcsendbreak(Int_val(fd), Int_val(duration))), "tcsendbreak", NULL);
}

value caml_unix_tcdrain(value fd) {
    return done(BLOCKING(tcdrain(Int_val(fd))), "tcdrain", NULL);
}

value caml_unix_tcflush(value fd, value queue) {
    static const int queues[] = {TCIFLUSH, TCOFLUSH, TCIOFLUSH};
    return done(tcflush(Int_val(fd), queues[Int_val(queue)]), "tcflush", NULL);
}

value caml_unix_tcflow(value fd, value action) {
    static const int actions[] = {TCOOFF, TCOON, TCIOFF, TCION};
    return done(tcflow(Int_val(fd), actions[Int_val(action)]), "tcflow", NULL);
}
