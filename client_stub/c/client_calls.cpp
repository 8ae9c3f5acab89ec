// The troupe_client_ calls that manage a client, carry its bytes and speak JSON.

#include "client_stub/c/new_client.h"
#include "client_stub/c/views.h"

using namespace troupe;
using namespace troupe::c_api;

namespace {

constexpr size_t max_line_bytes = 16'384;

static_assert(static_cast<int>(ClientStatus::offline) == TROUPE_STATUS_OFFLINE &&
              static_cast<int>(ClientStatus::greeting) == TROUPE_STATUS_GREETING &&
              static_cast<int>(ClientStatus::lobby) == TROUPE_STATUS_LOBBY &&
              static_cast<int>(ClientStatus::joining) == TROUPE_STATUS_JOINING &&
              static_cast<int>(ClientStatus::playing) == TROUPE_STATUS_PLAYING &&
              static_cast<int>(ClientStatus::closed) == TROUPE_STATUS_CLOSED);

Result<int32_t> done(const Result<>& result) {
  TROUPE_TRY(result);
  return TROUPE_OK;
}

}  // namespace

troupe_client troupe_client_create(const char* options_json, troupe_content cached) {
  return new_client(options_json, SocketOwner::caller, cached, [](Options options) {
    return std::make_shared<Session>(std::move(options.client));
  });
}

int32_t troupe_client_destroy(troupe_client client) {
  return with_session(client, [&](Session& /*session*/) {
    remove_handle(client);
    return TROUPE_OK;
  });
}

int32_t troupe_client_status(troupe_client client) {
  return with_session(
      client, [](Session& session) { return static_cast<int32_t>(session.client().status()); });
}

int32_t troupe_client_join(troupe_client client, const char* name, const char* create_json) {
  return with_session(client, [&](Session& session) -> Result<int32_t> {
    TROUPE_TRY(text_argument(name, "name", max_name_bytes));
    const Result<std::optional<Creation>> creation = parse_creation(create_json);
    TROUPE_TRY(creation);
    TROUPE_TRY(session.client().join(name, *creation));
    session.told.status = ClientStatus::joining;  // so that the same refusal is told again
    return TROUPE_OK;
  });
}

int32_t troupe_client_set_token(troupe_client client, const char* token) {
  return with_session(client, [&](Session& session) -> Result<int32_t> {
    TROUPE_TRY(text_argument(token, "token", max_token_bytes));
    if (*token == '\0') return refuse(Error::bad_request, "`token` is empty.");
    session.client().set_token(token);
    session.told.needs_token = false;
    return TROUPE_OK;
  });
}

int32_t troupe_client_delete_character(troupe_client client, const char* name) {
  return with_session(client, [&](Session& session) -> Result<int32_t> {
    TROUPE_TRY(text_argument(name, "name", max_name_bytes));
    return done(session.client().delete_character(name));
  });
}

int32_t troupe_client_link(troupe_client client, const char* token) {
  return with_session(client, [&](Session& session) -> Result<int32_t> {
    TROUPE_TRY(text_argument(token, "token", max_token_bytes));
    return done(session.client().link(token));
  });
}

int32_t troupe_client_update(troupe_client client, double now_ms) {
  return with_session(client, [&](Session& session) { return session.update(now_ms); });
}

int32_t troupe_client_connected(troupe_client client, double now_ms) {
  return with_session(client, [&](Session& session) { return done(session.connected(now_ms)); });
}

int32_t troupe_client_disconnected(troupe_client client, const char* why, double now_ms) {
  return with_session(client, [&](Session& session) {
    // The reason is not checked: a system's error text can be in any encoding.
    return done(session.disconnected(why != nullptr ? why : "", now_ms));
  });
}

int32_t troupe_client_receive(troupe_client client, const void* bytes, size_t size, double now_ms) {
  return with_session(client, [&](Session& session) -> Result<int32_t> {
    TROUPE_TRY(check_buffer(bytes, size, "bytes"));
    return done(session.receive({static_cast<const uint8_t*>(bytes), size}, now_ms));
  });
}

int32_t troupe_client_take_outgoing(troupe_client client, void* buffer, size_t capacity) {
  return with_session(client, [&](Session& session) -> Result<int32_t> {
    TROUPE_TRY(check_buffer(buffer, capacity, "buffer"));
    const Result<size_t> count = session.take_outgoing({static_cast<uint8_t*>(buffer), capacity});
    TROUPE_TRY(count);
    return static_cast<int32_t>(*count);
  });
}

int32_t troupe_client_receive_datagram(troupe_client client, const void* bytes, size_t size,
                                       double now_ms) {
  return with_session(client, [&](Session& session) -> Result<int32_t> {
    TROUPE_TRY(check_buffer(bytes, size, "bytes"));
    return done(session.receive_datagram({static_cast<const uint8_t*>(bytes), size}, now_ms));
  });
}

int32_t troupe_client_take_datagram(troupe_client client, void* buffer, size_t capacity) {
  return with_session(client, [&](Session& session) -> Result<int32_t> {
    TROUPE_TRY(check_buffer(buffer, capacity, "buffer"));
    const Result<size_t> size = session.take_datagram({static_cast<uint8_t*>(buffer), capacity});
    TROUPE_TRY(size);
    return static_cast<int32_t>(*size);
  });
}

int32_t troupe_client_command(troupe_client client, const char* line) {
  return with_session(client, [&](Session& session) -> Result<int32_t> {
    TROUPE_TRY(text_argument(line, "line", max_line_bytes));
    return session.command(line);
  });
}

int32_t troupe_client_send(troupe_client client, const char* command_json) {
  return with_session(client, [&](Session& session) { return session.send(command_json); });
}

const char* troupe_client_poll(troupe_client client) {
  return with_session<const char*>(client, [](Session& session) {
    session.polled = poll(session);
    return session.polled.c_str();
  });
}

const char* troupe_client_read(troupe_client client, const char* view, const char* arguments_json) {
  return with_session<const char*>(client, [&](Session& session) -> Result<const char*> {
    TROUPE_TRY(text_argument(view, "view", max_view_bytes));
    Result<std::string> json = read_view(session, view, arguments_json);
    TROUPE_TRY(json);
    session.answer = std::move(*json);
    return session.answer.c_str();
  });
}
