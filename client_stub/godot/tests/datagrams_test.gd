extends "suite.gd"

const Relay := preload("relay.gd")


func test_frames_and_inputs_pass_a_stalled_stream() -> void:
	var relay := _relay(true)
	var client := await _player_behind(relay, login("Ann"))
	await until(_is_on_datagrams.bind(client))
	relay.holds_stream = true
	await _walk(client, Vector2.RIGHT)
	check(_is_on_datagrams(client), "it is still on datagrams")
	relay.holds_stream = false
	await leave(client)


func test_play_goes_on_through_a_relay_without_udp() -> void:
	var client := await _player_behind(_relay(false), login("Bob"))
	await _walk(client, Vector2.RIGHT)
	check(not _is_on_datagrams(client), "it is on the stream")
	await leave(client)


func test_play_goes_on_when_udp_stops_and_takes_it_up_again() -> void:
	var relay := _relay(true)
	var client := await _player_behind(relay, login("Cyril"))
	await until(_is_on_datagrams.bind(client))
	relay.drops_datagrams = true
	await _walk(client, Vector2.RIGHT)
	await until(func() -> bool: return not _is_on_datagrams(client))
	relay.drops_datagrams = false
	await until(_is_on_datagrams.bind(client))
	await _walk(client, Vector2.LEFT)
	await leave(client)


func test_an_option_turns_them_off() -> void:
	var relay := _relay(true)
	var client := await _player_behind(relay, login("Dot").merged({"datagrams": false}))
	await _walk(client, Vector2.RIGHT)
	same([_is_on_datagrams(client), relay.sender_port], [false, 0])
	await leave(client)


func test_none_go_beside_a_websocket() -> void:
	var relay := _relay(true)
	var client := await _player_behind(relay, login("Eve").merged({"datagrams": true}), "ws://")
	await _walk(client, Vector2.RIGHT)
	same([_is_on_datagrams(client), relay.sender_port], [false, 0])
	await leave(client)


func test_the_socket_closes_with_the_stream() -> void:
	var relay := _relay(true)
	var client := await _player_behind(relay, login("Fay"))
	await until(_is_on_datagrams.bind(client))
	same(PacketPeerUDP.new().bind(relay.sender_port, "127.0.0.1"), ERR_UNAVAILABLE)
	client.close()
	same(PacketPeerUDP.new().bind(relay.sender_port, "127.0.0.1"), OK)


func _relay(has_udp: bool) -> Relay:
	var relay := Relay.new(setting("server"), has_udp)
	root.add_child(relay)
	return relay


func _player_behind(relay: Relay, options: Dictionary, scheme: String = "") -> TroupeClient:
	var client := new_client()
	same(str(await client.open(scheme + relay.address, options)), "ok")
	return client


func _is_on_datagrams(client: TroupeClient) -> bool:
	return client.status().get("datagrams", false)


# A look is what the server has confirmed, so it needs both inputs and frames.
func _walk(client: TroupeClient, direction: Vector2) -> void:
	var start := _confirmed_x(client)
	client.steer(direction, TroupeClient.Gait.WALK)
	await until(func() -> bool: return (_confirmed_x(client) - start) * direction.x > 1.5)
	same([client.status()["status"], client.status()["counters"]["joins"]], ["playing", 1])


func _confirmed_x(client: TroupeClient) -> float:
	return client.look()["state"]["position"][0]
