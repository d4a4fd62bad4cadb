#include "runtime/memprof/control/control.h"
#include "common/trace/control.h"
#include "runtime/memprof/census/census.h"
#include "runtime/memprof/control/sockets.h"
#include "runtime/memprof/host/keeper.h"
#include "runtime/memprof/tracer/tracer.h"
#include <errno.h>
#include <limits.h>
#include <stdatomic.h>

enum { MAX_CLIENTS = 8 };

typedef enum { CLIENT_NONE, CLIENT_NEW, CLIENT_TRACING, CLIENT_QUEUED, CLIENT_COUNTING } Stage;

typedef struct {
    Stage stage;
    Descriptor socket, file;
    char request[CONTROL_MAX_MESSAGE + 1];
    bool has_hung_up;
    uint64_t trace; // the serial of the one that it started

    // What the keeper is to do next.
    const char *answer;
    bool is_dismissed;
} Client;

static char *name_pattern; // NULL unless the socket is wanted
static Client clients[MAX_CLIENTS];
static atomic_uint client_count;
static Snapshot census;

// The service thread's.
static bool is_called;
static unsigned call_number;

// The keeper's part

static void start_listening(void *error) {
    char path[PATH_MAX];
    *(int *)error =
        descriptor_expand_name(path, name_pattern) ? sockets_listen(path) : ENAMETOOLONG;
}

static void close_client(Client *client) {
    descriptor_close(&client->socket);
    descriptor_close(&client->file);
    client_count -= client->stage != CLIENT_NONE;
    *client = (Client){CLIENT_NONE};
}

// A client that has asked for nothing gives way to the next, so silent ones block nobody.
static void admit(Descriptor peer) {
    Client *place = NULL;
    for (Client *client = clients; client < clients + MAX_CLIENTS; client++)
        if (client->stage == CLIENT_NONE || (client->stage == CLIENT_NEW && !place))
            place = client;
    if (!place) {
        sockets_send(&peer, "the program has too many clients");
        descriptor_close(&peer);
        return;
    }
    close_client(place);
    *place = (Client){CLIENT_NEW, peer};
    client_count++;
}

static void hear_clients(void *unused CAMLunused) {
    int error;
    if (name_pattern && !sockets_are_listening())
        start_listening(&error);
    Descriptor peer = is_called ? sockets_answer_call(call_number) : (Descriptor){0};
    is_called = false;
    if (peer.number != 0)
        admit(peer);
    for (int i = 0; i < MAX_CLIENTS && (peer = sockets_accept()).number != 0; i++)
        admit(peer);
    for (Client *client = clients; client < clients + MAX_CLIENTS; client++) {
        if (client->stage == CLIENT_NONE || client->has_hung_up)
            continue;
        ssize_t length = sockets_receive(&client->socket, client->request, &client->file);
        client->has_hung_up = length == 0 || (length < 0 && errno != EAGAIN);
    }
}

static void answer_clients(void *unused CAMLunused) {
    for (Client *client = clients; client < clients + MAX_CLIENTS; client++) {
        if (client->answer)
            sockets_send(&client->socket, client->answer);
        client->answer = NULL;
        if (client->is_dismissed)
            close_client(client);
    }
}

static void write_census(void *argument) {
    Client *client = argument;
    size_t length;
    const void *text = snapshot_result(&census, &length);
    bool written =
        descriptor_is_open(&client->file) && descriptor_write(client->file.number, text, length);
    client->answer = written ? CONTROL_COUNTED : "the program could not write the result";
}

static void stop_listening(void *unused CAMLunused) {
    sockets_stop_listening();
}

// Requests

static void dismiss(Client *client, const char *answer) {
    client->answer = answer;
    client->is_dismissed = true;
}

static void start_trace(Client *client, double rate) {
    if (tracer_is_running()) {
        dismiss(client, "the program is being traced already");
        return;
    }
    const char *fault = tracer_start(&(TraceRequest){
        .descriptor = client->file, .rate = rate, .context = "", .samples_heap = true});
    if (!fault)
        client->file = (Descriptor){0};
    client->stage = CLIENT_TRACING;
    client->trace = tracer_serial();
    client->answer = CONTROL_STARTED;
    if (fault)
        dismiss(client, fault);
}

static void obey(Client *client) {
    size_t prefix = strlen(CONTROL_TRACE);
    double rate;
    if (client->file.number != 0 && strcmp(client->request, CONTROL_CENSUS) == 0)
        client->stage = CLIENT_QUEUED;
    else if (client->file.number != 0 && strncmp(client->request, CONTROL_TRACE, prefix) == 0 &&
             sampler_parse_rate(client->request + prefix, &rate))
        start_trace(client, rate);
    else
        dismiss(client, "the program does not understand the request");
}

static void follow_trace(Client *client) {
    if (client->trace != tracer_serial())
        client->is_dismissed = true;
    else if (client->has_hung_up)
        tracer_end((TraceEnding){ENDING_REQUEST});
}

static void follow_census(Client *client) {
    SnapshotState state = snapshot_poll(&census);
    if (state == SNAPSHOT_RUNNING && !client->has_hung_up)
        return;
    dismiss(client, "there is too little memory for it, so it was given up");
    if (state == SNAPSHOT_DONE)
        keeper_run(write_census, client);
    snapshot_end(&census);
}

static void serve(Client *client) {
    if (client->stage == CLIENT_NEW && *client->request)
        obey(client);
    if (client->stage == CLIENT_QUEUED && census.state == SNAPSHOT_NONE && !snapshot_is_busy()) {
        census_start(&census);
        client->stage = CLIENT_COUNTING;
    }
    if (client->stage == CLIENT_TRACING)
        follow_trace(client);
    else if (client->stage == CLIENT_COUNTING)
        follow_census(client);
    else
        client->is_dismissed |= client->has_hung_up;
}

void control_serve(void) {
    if (!control_is_active())
        return;
    keeper_run(hear_clients, NULL);
    for (Client *client = clients; client < clients + MAX_CLIENTS; client++)
        serve(client);
    keeper_run(answer_clients, NULL);
}

void control_listen(const char *pattern) {
    int error;
    name_pattern = descriptor_absolute_name(pattern);
    keeper_run(start_listening, &error);
    if (error == 0 || error == EADDRINUSE)
        return;
    process_warn("cannot listen on %s for CRIA_CONTROL: %s", pattern, strerror(error));
    free(name_pattern);
    name_pattern = NULL;
}

void control_note_call(unsigned number) {
    is_called = true;
    call_number = number;
}

bool control_is_active(void) {
    return name_pattern || is_called || client_count > 0;
}

void control_stop_census(void) {
    snapshot_end(&census);
}

void control_remove_socket(void) {
    if (name_pattern)
        keeper_run(stop_listening, NULL);
}

void control_abandon(void) {
    sockets_abandon();
    snapshot_abandon(&census);
    for (Client *client = clients; client < clients + MAX_CLIENTS; client++)
        close_client(client);
    is_called = false;
}
