extends SceneTree
## Runs each test_ method of a script that extends it. godot_test.py starts it with settings in the
## environment, and fails on any error that Godot prints.

const PATIENCE_MS: int = 60_000

var _checks: int = 0


func _initialize() -> void:
	Engine.max_fps = 60
	await process_frame
	for method: Dictionary in get_method_list():
		var test: String = method["name"]
		if test.begins_with("test_"):
			_checks = 0
			await call(test)
			check(_checks > 0, test + " checks something")
			print("ran ", test)
			for child: Node in root.get_children():
				child.queue_free()
			await process_frame
	print("all ran")
	quit()


func setting(key: String) -> String:
	return OS.get_environment("TEST_" + key.to_upper())


func check(holds: bool, what: String) -> void:
	_checks += 1
	if not holds:
		push_error("Not so: ", what)


func same(got: Variant, wanted: Variant) -> void:
	var plain := func(value: Variant) -> Variant: return JSON.parse_string(JSON.stringify(value))
	var alike: bool = [plain.call(got)] == [plain.call(wanted)]
	check(alike, "%s is %s" % [got, wanted])


func near(got: float, wanted: float, within: float) -> void:
	check(absf(got - wanted) <= within, "%f is within %f of %f" % [got, within, wanted])


func until(holds: Callable) -> void:
	var caller: Dictionary = get_stack()[1]
	var deadline := Time.get_ticks_msec() + PATIENCE_MS
	while not holds.call() and Time.get_ticks_msec() < deadline:
		await process_frame
	var held: bool = holds.call()
	check(held, "what {source}:{line} waited for".format(caller))


func new_client() -> TroupeClient:
	var client := TroupeClient.new()
	root.add_child(client)
	return client


## The same name is the same account.
func login(character: String, create: Dictionary = {}) -> Dictionary:
	return {"guest_secret": character.sha256_text(), "name": character, "create": create}


func player(character: String, create: Dictionary = {}) -> TroupeClient:
	var client := new_client()
	same(str(await client.open(setting("server"), login(character, create))), "ok")
	return client


func run(client: TroupeClient, line: String) -> void:
	same([line, str(await client.command(line))], [line, "ok"])


## Also checks that its copy of the world never differed from the server's.
func leave(client: TroupeClient) -> void:
	await until(func() -> bool: return client.status()["counters"]["hashes_checked"] > 0)
	same(client.status()["counters"]["mismatches"], 0)
	await run(client, "quit")


func seen_by(client: TroupeClient, character: String) -> TroupeCharacter:
	for who: TroupeCharacter in client.characters:
		if who.name == character:
			return who
	return null


## That of the test's server.
func fetch_content() -> TroupeContent:
	var client := await player("Reader")
	var content := client.content()
	await leave(client)
	return content


func vectors() -> Array:
	var all := []
	for file: String in DirAccess.get_files_at(setting("vectors")):
		if file.ends_with(".json"):
			var text := FileAccess.get_file_as_string(setting("vectors").path_join(file))
			all += JSON.parse_string(text)
	return all


## Through the HTTP API. It must succeed.
func transact(op: Dictionary) -> void:
	var http := HTTPRequest.new()
	root.add_child(http)
	var headers: PackedStringArray = [
		"Authorization: Bearer " + setting("admin_token"), "Idempotency-Key: %d" % op.hash()
	]
	var body := JSON.stringify({"reason": "a test", "ops": [op]})
	http.request(setting("admin") + "/v1/transactions", headers, HTTPClient.METHOD_POST, body)
	var answer: Array = await http.request_completed
	same(answer[1], HTTPClient.RESPONSE_OK)
