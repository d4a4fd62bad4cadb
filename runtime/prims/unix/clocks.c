// Clocks, calendars and timers.
#include "runtime/prims/unix/unix.h"

#include <sys/resource.h>
#include <time.h>

double caml_unix_time_unboxed(value unit CAMLunused) {
    return (double)time(NULL);
}

value caml_unix_time(value unit) {
    return caml_copy_double(caml_unix_time_unboxed(unit));
}

double caml_unix_gettimeofday_unboxed(value unit CAMLunused) {
    struct timeval now;
    gettimeofday(&now, NULL);
    return seconds_of(now);
}

value caml_unix_gettimeofday(value unit) {
    return caml_copy_double(caml_unix_gettimeofday_unboxed(unit));
}

value caml_unix_times(value unit CAMLunused) {
    struct rusage self, children;
    getrusage(RUSAGE_SELF, &self);
    getrusage(RUSAGE_CHILDREN, &children);
    return FLOAT_RECORD(seconds_of(self.ru_utime), seconds_of(self.ru_stime),
                        seconds_of(children.ru_utime), seconds_of(children.ru_stime));
}

static value copy_calendar(const struct tm *t, const char *call) {
    if (!t)
        caml_unix_error(EINVAL, call, Nothing);
    return RECORD(Val_int(t->tm_sec), Val_int(t->tm_min), Val_int(t->tm_hour), Val_int(t->tm_mday),
                  Val_int(t->tm_mon), Val_int(t->tm_year), Val_int(t->tm_wday), Val_int(t->tm_yday),
                  Val_bool(t->tm_isdst));
}

value caml_unix_gmtime(value seconds) {
    time_t instant = (time_t)Double_val(seconds);
    return copy_calendar(gmtime_r(&instant, &(struct tm){0}), "gmtime");
}

value caml_unix_localtime(value seconds) {
    time_t instant = (time_t)Double_val(seconds);
    tzset();
    return copy_calendar(localtime_r(&instant, &(struct tm){0}), "localtime");
}

// A failure leaves the week day as it was; -1 itself is a valid time.
value caml_unix_mktime(value record) {
    CAMLparam0();
    CAMLlocal2(seconds, normalised);
    struct tm t = {.tm_wday = -1, .tm_isdst = -1};
    int *const fields[] = {&t.tm_sec, &t.tm_min, &t.tm_hour, &t.tm_mday, &t.tm_mon, &t.tm_year};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        *fields[i] = Int_val(Field(record, i));
    seconds = caml_copy_double((double)mktime(&t));
    if (t.tm_wday == -1)
        caml_unix_error(ERANGE, "mktime", Nothing);
    normalised = copy_calendar(&t, "mktime");
    CAMLreturn(caml_alloc_2(0, seconds, normalised));
}

// A signal runs its handler, and the sleep goes on.
value caml_unix_sleep(value seconds) {
    if (!(Double_val(seconds) >= 0))
        return Val_unit;
    struct timeval time = timeval_of(MIN(Double_val(seconds), INT_MAX));
    struct timespec left = {time.tv_sec, 1000 * time.tv_usec};
    while (BLOCKING(nanosleep(&left, &left)) == -1)
        if (errno != EINTR)
            unix_fail("sleep", NULL);
    return Val_unit;
}

value caml_unix_alarm(value seconds) {
    return Val_long(alarm(Unsigned_int_val(seconds)));
}

static const int timers[] = {ITIMER_REAL, ITIMER_VIRTUAL, ITIMER_PROF};

value caml_unix_getitimer(value timer) {
    struct itimerval state;
    checked(getitimer(timers[Int_val(timer)], &state), "getitimer", NULL);
    return FLOAT_RECORD(seconds_of(state.it_interval), seconds_of(state.it_value));
}

value caml_unix_setitimer(value timer, value record) {
    struct itimerval before, wanted = {timeval_of(Double_flat_field(record, 0)),
                                       timeval_of(Double_flat_field(record, 1))};
    checked(setitimer(timers[Int_val(timer)], &wanted, &before), "setitimer", NULL);
    return FLOAT_RECORD(seconds_of(before.it_interval), seconds_of(before.it_value));
}
