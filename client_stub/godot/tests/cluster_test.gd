extends "suite.gd"


func test_a_node_replaces_only_the_host_and_port() -> void:
	same(TroupeSocket.at_node("wss://example.com/a/b?c", "[::1]:2"), "wss://[::1]:2/a/b?c")
	same(TroupeSocket.at_node("[::1]:1", "b.example.com:2"), "b.example.com:2")
	same(TroupeSocket.at_node("tls://example.com:1", ""), "tls://example.com:1")


func test_a_player_dials_the_wrong_node_changes_node_and_outlives_it() -> void:
	var ann := new_client()
	if setting("trusted") != "":
		var certificates := X509Certificate.new()
		certificates.load(setting("trusted"))
		ann.tls_options = TLSOptions.client(certificates)
	same(str(await ann.open(setting("server"), login("Ann"))), "ok")
	same(_state(ann), ["village", setting("village"), 10])
	await _until_on_datagrams(ann)

	# One command races the handover, and one is given between the two nodes.
	var replies: Array[String] = []
	var drop := func(count: int) -> void:
		replies.append(str(await ann.command("drop log %d" % count)))
	ann.status_changed.connect(drop.bind(2).unbind(1), CONNECT_ONE_SHOT)
	drop.call(1)
	await transact({"op": "teleport", "character": "Ann", "zone": "arena"})
	await until(func() -> bool: return replies.size() >= 2)
	same(_state(ann), ["arena", setting("arena"), 7])
	await _until_on_datagrams(ann)

	# The address that the game gave dies too.
	OS.execute("sh", ["-c", "kill -KILL " + setting("arena_pid")])
	drop.call(4)
	await until(func() -> bool: return replies.size() >= 3)
	same(_state(ann), ["arena", setting("village"), 3])
	await _until_on_datagrams(ann)
	same(replies, ["ok", "ok", "ok"])
	await leave(ann)


func _until_on_datagrams(client: TroupeClient) -> void:
	if not TroupeSocket.is_web(setting("server")):
		await until(func() -> bool: return client.status().has("datagrams"))


func _state(client: TroupeClient) -> Array:
	var logs := 0
	for item: Dictionary in client.sheet()["items"]:
		if item["key"] == "log":
			logs += item["count"]
	return [client.status()["zone"], client.status().get("node"), logs]
