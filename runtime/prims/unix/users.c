// Users and groups. The look-ups give static results, so they keep the runtime lock.
#include "runtime/prims/unix/unix.h"

#include <grp.h>
#include <pwd.h>

value caml_unix_getuid(value unit CAMLunused) {
    return Val_long(getuid());
}

value caml_unix_geteuid(value unit CAMLunused) {
    return Val_long(geteuid());
}

value caml_unix_getgid(value unit CAMLunused) {
    return Val_long(getgid());
}

value caml_unix_getegid(value unit CAMLunused) {
    return Val_long(getegid());
}

value caml_unix_setuid(value user) {
    return done(setuid(Int_val(user)), "setuid", NULL);
}

value caml_unix_setgid(value group) {
    return done(setgid(Int_val(group)), "setgid", NULL);
}

value caml_unix_getgroups(value unit CAMLunused) {
    int count = (int)checked(getgroups(0, NULL), "getgroups", NULL);
    value array = caml_alloc_tuple((mlsize_t)count);
    gid_t *groups = caml_stat_alloc(((size_t)count + 1) * sizeof *groups);
    int found = getgroups(count, groups);
    for (int i = 0; i < MIN(found, count); i++)
        Field(array, i) = Val_long(groups[i]);
    caml_stat_free(groups);
    checked(found, "getgroups", NULL);
    return array;
}

value caml_unix_setgroups(value array) {
    size_t count = Wosize_val(array);
    gid_t *groups = caml_stat_alloc((count + 1) * sizeof *groups);
    for (size_t i = 0; i < count; i++)
        groups[i] = (gid_t)Long_val(Field(array, i));
    int result = setgroups(count, groups);
    caml_stat_free(groups);
    return done(result, "setgroups", NULL);
}

value caml_unix_initgroups(value user, value group) {
    if (!caml_string_is_c_safe(user))
        caml_unix_error(EINVAL, "initgroups", user);
    return done(initgroups(String_val(user), Int_val(group)), "initgroups", NULL);
}

value caml_unix_getlogin(value unit CAMLunused) {
    const char *name = getlogin();
    if (!name)
        caml_unix_error(ENOENT, "getlogin", Nothing);
    return caml_copy_string(name);
}

static value copy_user(const struct passwd *user) {
    if (!user)
        caml_raise_not_found();
    CAMLparam0();
    CAMLlocal1(record);
    record = RECORD(Val_unit, Val_unit, Val_long(user->pw_uid), Val_long(user->pw_gid), Val_unit,
                    Val_unit, Val_unit);
    const char *texts[] = {user->pw_name,  user->pw_passwd, NULL,          NULL,
                           user->pw_gecos, user->pw_dir,    user->pw_shell};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (i != 2 && i != 3)
            Store_field(record, i, caml_copy_string(texts[i] ? texts[i] : ""));
    CAMLreturn(record);
}

static value copy_group(const struct group *group) {
    if (!group)
        caml_raise_not_found();
    CAMLparam0();
    CAMLlocal3(name, password, members);
    name = caml_copy_string(group->gr_name);
    password = caml_copy_string(group->gr_passwd ? group->gr_passwd : "");
    members = caml_copy_string_array((const char *const *)group->gr_mem);
    CAMLreturn(caml_alloc_4(0, name, password, Val_long(group->gr_gid), members));
}

value caml_unix_getpwnam(value name) {
    return copy_user(caml_string_is_c_safe(name) ? getpwnam(String_val(name)) : NULL);
}

value caml_unix_getpwuid(value user) {
    return copy_user(getpwuid(Int_val(user)));
}

value caml_unix_getgrnam(value name) {
    return copy_group(caml_string_is_c_safe(name) ? getgrnam(String_val(name)) : NULL);
}

value caml_unix_getgrgid(value group) {
    return copy_group(getgrgid(Int_val(group)));
}
