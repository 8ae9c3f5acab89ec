class_name TroupeClient
extends Node
## One player's connection, and an exact copy of what its character sees.
##
## It must be in the tree, where it runs before other nodes and through a pause. Signals come only
## from its own processing, or from [method close]. By then every read shows what they tell of.

## The connection dropped or came back, or the account's characters were listed.
signal status_changed(status: Dictionary)
## The character is in another zone, or the server has new content.
signal zone_changed(key: String, new_content: bool)
## The view "sheet", "offers", "chest" or "zone_properties" has changed.
signal view_changed(view: String)
## A character or a thing entered or left the view, or is drawn differently.
signal world_changed(change: Dictionary)
## Someone in view acted.
signal acted(event: Dictionary)
## Something happened to the character unasked, or the game sent a message.
signal noticed(notice: Dictionary)
signal speed_changed(percent: float)
## The character is in another copy of an instanced zone, or in none ("").
signal instance_changed(instance: String)
## Comes with the option "refreshes_token". Answer it with [method set_token].
signal token_expired
## The client has ended for good. [param reason] is ok if the player asked for that.
signal closed(reason: TroupeReply)

enum Gait { WALK, RUN, SPRINT }

## A speed that every gait caps.
const FULL_SPEED: float = 1000.0
const _SOCKET_OPEN: int = 1
const _SOCKET_CLOSE: int = 2
const _MAX_DATAGRAMS_PER_FRAME: int = 64
const _SECRETS := "user://troupe_guests"

## Whom tls:// and wss:// trust. By default, the authorities that Godot does.
var tls_options := TLSOptions.client()
## Everyone in view in this frame: oneself predicted, and the others interpolated.
var characters: Array[TroupeCharacter] = []
## The player's own among [member characters], or null.
var me: TroupeCharacter
## The library's handle, or 0 while the client is not open.
var handle: int = 0

var _address: String
var _socket: TroupeSocket
var _wants_datagrams: bool
# Its errors are ignored, since the stream takes over by itself.
var _udp: PacketPeerUDP
var _frame := TroupeFrame.new()
# By request number, or by the type of message that answers: "status", "deleted" or "linked".
# A deletion then waits as "listed" for the new list of characters.
var _waiting: Dictionary[Variant, TroupeReply] = {}
var _wanted_status: String
var _steered_to: float = NAN


func _init() -> void:
	process_mode = Node.PROCESS_MODE_ALWAYS
	process_priority = -100


func _notification(what: int) -> void:
	# No signal and no answer yet: the scene of those who listen may be half freed.
	if what == NOTIFICATION_PREDELETE and handle != 0:
		TroupeLibrary.client_destroy(handle)
		for key: Variant in _waiting:
			var last := TroupeReply.new()
			last.settle(_last_answer(key))
			TroupeOrphans.adopt(_waiting[key].settled, last)


func _process(_delta: float) -> void:
	if handle == 0:
		return
	var now_ms := _now_ms()
	_receive(now_ms)
	match TroupeLibrary.client_update(handle, now_ms):
		_SOCKET_OPEN:
			_dial(now_ms)
		_SOCKET_CLOSE:
			_hang_up("", now_ms)
	_flush()
	_read_frame()
	_deliver_news()


## Connects, and waits until the character plays or, without a "name", until the lobby has listed
## the account's characters. [param options] are those of the C API. With no "token" or
## "guest_secret", the player is a guest whose secret for this address is kept under user://.
## If this fails the client is closed; later drops are retried.
func open(address: String, options: Dictionary = {}, cached: TroupeContent = null) -> TroupeReply:
	if handle != 0:
		return TroupeReply.failure("bad_request", "The client is already open.")
	if not is_inside_tree():
		return TroupeReply.failure("bad_request", "Add the client to the tree before opening it.")
	if TroupeSocket.parse(address).is_empty():
		var forms := "HOST:PORT, which may follow tcp://, tls://, ws:// or wss://"
		return TroupeReply.failure("bad_request", '"%s" is not %s.' % [address, forms])
	if not options.has("token") and not options.has("guest_secret"):
		var secret := _guest_secret(address)
		if secret == "":
			return TroupeReply.failure("internal", "Cannot keep a guest's secret in %s." % _SECRETS)
		options = options.merged({"guest_secret": secret})
	options = options.merged({"follows_redirects": true, "datagrams": true})
	if TroupeSocket.is_web(address):
		options["datagrams"] = false
	handle = TroupeLibrary.client_create(TroupeJson.write(options), cached.handle if cached else 0)
	if handle == 0:
		return TroupeReply.library_failure()
	_address = address
	_wants_datagrams = is_same(options["datagrams"], true)
	_wanted_status = "playing" if options.get("name") else "lobby"
	var opened := handle
	var reply: TroupeReply = await _answer_to("status")
	if not reply.ok and handle == opened:
		_end(reply)
	return reply


## Picks a character from the lobby. [param create] is null, or a dictionary that is used if the
## name is free. After a refusal the client is in the lobby again.
func join(character: String, create: Variant = null) -> TroupeReply:
	var create_json := "" if create == null else TroupeJson.write(create)
	if _waiting.has("status"):
		return TroupeReply.failure("bad_request", "The client is still waiting for the lobby.")
	if TroupeLibrary.client_join(handle, character, create_json) < 0:
		return _failure()
	_wanted_status = "playing"
	return await _answer_to("status")


## From the lobby. When it has succeeded, the status lists the characters without that one.
func delete_character(character: String) -> TroupeReply:
	if TroupeLibrary.client_delete_character(handle, character) < 0:
		return _failure()
	return await _answer_to("deleted")


## Gives a guest's characters to the token's account, and logs in with the token from then on.
func link(token: String) -> TroupeReply:
	if TroupeLibrary.client_link(handle, token) < 0:
		return _failure()
	return await _answer_to("linked")


## For the next connection, since tokens expire.
func set_token(token: String) -> TroupeReply:
	return TroupeReply.new() if TroupeLibrary.client_set_token(handle, token) >= 0 else _failure()


## Runs one command as a person would type it, such as "equip robe". It runs once, however often
## the connection drops meanwhile.
func command(line: String) -> TroupeReply:
	var request := TroupeLibrary.client_command(handle, line)
	if request < 0:
		return _failure()
	return await _answer_to(request)


## The same for a structured command, such as {"command": "attack", "target": 17}.
func send(structured: Dictionary) -> TroupeReply:
	var request := TroupeLibrary.client_send(handle, TroupeJson.write(structured))
	if request < 0:
		return _failure()
	return await _answer_to(request)


## Hangs up. The server keeps the character for a while; the command "quit" leaves at once.
func close() -> void:
	_end(TroupeReply.new())


## What the player holds from now on, in degrees. The character is predicted from the first call.
func set_controls(
	heading: float,
	facing: float,
	gait: Gait = Gait.RUN,
	speed: float = FULL_SPEED,
	head_pitch: float = 0.0,
	head_yaw: float = 0.0
) -> void:
	if handle != 0:
		_check(
			TroupeLibrary.client_set_controls(
				handle, heading, facing, gait, speed, head_pitch, head_yaw
			)
		)


## Controls from a stick: goes and faces along [param direction] (x, z), or stands if it is zero.
func steer(direction: Vector2, gait: Gait = Gait.RUN) -> void:
	if not direction.is_zero_approx():
		_steered_to = rad_to_deg(atan2(direction.x, direction.y))
		set_controls(_steered_to, _steered_to, gait)
	elif not is_nan(_steered_to):
		# Only once: controls that changed would take the character back from a "goto".
		set_controls(_steered_to, _steered_to, gait, 0.0)
		_steered_to = NAN


## For a zone with reported movement, each frame. Gives false after a join, a teleport or a
## correction: move your physics body to [member me]'s position then.
func report(
	position: Vector3, velocity: Vector3, airborne: bool = false, swimming: bool = false
) -> bool:
	if me == null:
		return true
	var flags := int(airborne) | int(swimming) << 1
	var placed := TroupeLibrary.client_report(
		handle, position.x, position.y, position.z, velocity.x, velocity.y, velocity.z, flags
	)
	_check(placed)
	_flush()
	if placed == 1:
		_read_frame()
	return placed != 1


## Reads any view of the C API, and sends nothing. On a failure it gives null, and
## [method TroupeLibrary.error_message] says why. The reads below give an empty value instead.
func read(view: String, arguments: Dictionary = {}) -> Variant:
	return _read(view, arguments, null)


func status() -> Dictionary:
	return _read("status", {}, {})


func sheet() -> Dictionary:
	return _read("sheet", {}, {})


## The state, appearance and activity of an entity in view, or by default of oneself.
func look(entity: int = 0) -> Dictionary:
	return _read("look", {"entity": entity} if entity != 0 else {}, {})


## The items and props on the ground.
func things() -> Array:
	return _read("things", {}, [])


## The map and fixtures of the current zone.
func zone() -> Dictionary:
	return _read("zone", {}, {})


## The content that the client has now, or null before it has joined.
func content() -> TroupeContent:
	var owned := TroupeLibrary.client_content(handle)
	return TroupeContent.new(owned) if owned != 0 else null


static func _now_ms() -> float:
	return Time.get_ticks_usec() / 1000.0


# One for each address, since a server could use the secret that it is shown on another.
static func _guest_secret(address: String) -> String:
	var path := _SECRETS.path_join(address.sha256_text())
	if not FileAccess.file_exists(path):
		DirAccess.make_dir_recursive_absolute(_SECRETS)
		var file := FileAccess.open(path, FileAccess.WRITE)
		if file == null:
			return ""
		FileAccess.set_unix_permissions(path, FileAccess.UNIX_READ_OWNER)
		file.store_string(Crypto.new().generate_random_bytes(32).hex_encode())
		file.close()
	return FileAccess.get_file_as_string(path)


func _read(view: String, arguments: Dictionary, otherwise: Variant) -> Variant:
	var text := TroupeLibrary.client_read(handle, view, TroupeJson.write(arguments))
	return TroupeJson.read(text, otherwise)


func _check(result: int) -> void:
	if result < 0:
		push_error("Troupe: ", TroupeLibrary.error_message())


func _failure() -> TroupeReply:
	if handle == 0:
		return TroupeReply.failure("disconnected", "The client is not open.")
	return TroupeReply.library_failure()


# A call awaits this once, and nothing else, so that TroupeOrphans can find its caller.
func _answer_to(key: Variant) -> Signal:
	if not _waiting.has(key):
		_waiting[key] = TroupeReply.new()
	return _waiting[key].settled


# For a call that still waits when the client ends.
static func _last_answer(key: Variant) -> Dictionary:
	if is_same(key, "listed"):
		return {}
	return {"error": "disconnected", "message": "The client closed before the answer."}


static func _awaits_list(now: Dictionary) -> bool:
	return now["status"] == "lobby" and now["characters"] == null


func _settle(key: Variant, answer: Dictionary) -> void:
	var reply: TroupeReply = _waiting.get(key)
	if _waiting.erase(key):
		reply.settle(answer)


func _dial(now_ms: float) -> void:
	var node: String = status().get("node", "")
	var address := TroupeSocket.at_node(_address, node)
	if TroupeSocket.parse(address).is_empty():
		_hang_up('The server named "%s", which is not HOST:PORT.' % node, now_ms)
	else:
		_socket = TroupeSocket.dial(address, tls_options)


func _receive(now_ms: float) -> void:
	if _socket == null:
		return
	var was_connecting := _socket.state == TroupeSocket.State.CONNECTING
	var bytes := _socket.poll()
	if was_connecting and _socket.state == TroupeSocket.State.OPEN:
		TroupeLibrary.client_connected(handle, now_ms)
		_udp = _socket.open_datagrams() if _wants_datagrams else null
	if not bytes.is_empty():
		TroupeLibrary.client_receive(handle, bytes, now_ms)
	_receive_datagrams(now_ms)
	if _socket.state == TroupeSocket.State.CLOSED:
		_hang_up(_socket.problem, now_ms)


func _receive_datagrams(now_ms: float) -> void:
	if _udp == null:
		return
	for _index: int in mini(_udp.get_available_packet_count(), _MAX_DATAGRAMS_PER_FRAME):
		TroupeLibrary.client_receive_datagram(handle, _udp.get_packet(), now_ms)


func _flush() -> void:
	while _socket != null and _socket.state == TroupeSocket.State.OPEN:
		var bytes := TroupeLibrary.client_take_outgoing(handle)
		if bytes.is_empty():
			break
		_socket.write(bytes)
	if _udp != null:
		var datagram := TroupeLibrary.client_take_datagram(handle)
		if not datagram.is_empty():
			_udp.put_packet(datagram)


func _hang_up(why: String, now_ms: float) -> void:
	_socket = null
	_udp = null
	TroupeLibrary.client_disconnected(handle, why, now_ms)


func _read_frame() -> void:
	var last := characters
	characters = _frame.read(handle)
	if is_same(characters, last) and me != null and me.is_self:
		return
	me = null
	for character: TroupeCharacter in characters:
		if character.is_self:
			me = character


func _deliver_news() -> void:
	var polled := handle
	var ending := {}
	for news: Dictionary in TroupeJson.read(TroupeLibrary.client_poll(handle), []):
		if news["type"] == "status" and news["status"] == "closed":
			ending = news
		_deliver(news)
		if handle != polled:  # a listener closed the client
			return
	# Last, so that the reply to "quit" is not cut off.
	if not ending.is_empty():
		var reason := TroupeReply.new()
		reason.settle(ending)
		_end(reason)


func _deliver(news: Dictionary) -> void:
	match news["type"]:
		"status":
			status_changed.emit(news)
			if _ends_the_wait(news):
				_settle("status", news)
			if not _awaits_list(news):
				_settle("listed", {})
		"reply":
			var request: int = news["request"]
			_settle(request, news)
		"deleted":
			var relists: bool = news.get("error") == null and _awaits_list(status())
			if relists and _waiting.has("deleted") and not _waiting.has("listed"):
				_waiting.set("listed", _waiting.get("deleted"))
				_waiting.erase("deleted")
			_settle("deleted", news)
		"linked":
			_settle("linked", news)
		"zone":
			zone_changed.emit(news["key"], news["new_content"])
		"sheet", "offers", "chest", "zone_properties":
			view_changed.emit(news["type"])
		"change":
			world_changed.emit(news)
		"event":
			acted.emit(news)
		"notice":
			noticed.emit(news)
		"speed":
			speed_changed.emit(news["percent"])
		"instance":
			instance_changed.emit(news["name"] if news["name"] != null else "")
		"token_expired":
			token_expired.emit()


func _ends_the_wait(now: Dictionary) -> bool:
	# A redirect ends a connection with an error, which stays until the character plays.
	if now.has("node") and now["status"] not in ["lobby", "playing", "closed"]:
		return false
	if now["error"] != null:
		return now["error"] != "token_expired" or now["status"] == "closed"
	if now["status"] != _wanted_status:
		return false
	return _wanted_status == "playing" or now["characters"] != null


func _end(reason: TroupeReply) -> void:
	if handle == 0:
		return
	_flush()
	TroupeLibrary.client_destroy(handle)
	handle = 0
	_socket = null
	_udp = null
	_read_frame()
	var unanswered := _waiting
	_waiting = {}
	for key: Variant in unanswered:
		unanswered[key].settle(_last_answer(key))
	closed.emit(reason)
