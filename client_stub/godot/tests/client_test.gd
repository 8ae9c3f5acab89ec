extends "suite.gd"

const Relay := preload("relay.gd")


class Waiter:
	extends Node

	func wait(client: TroupeClient, errors: Array[String]) -> void:
		errors.append((await client.command("jump")).error)


func test_commands_are_answered_and_others_see_them() -> void:
	var ann := await player("Ann")
	var bob := await player("Bob")
	var views: Array[String] = []
	var events: Array[String] = []
	var changes: Array[String] = []
	ann.view_changed.connect(views.append)
	bob.acted.connect(func(event: Dictionary) -> void: events.append("{who} {key}".format(event)))
	bob.world_changed.connect(func(change: Dictionary) -> void: changes.append(change["kind"]))
	await until(func() -> bool: return seen_by(bob, "Ann") != null)

	var worn := await ann.command("equip robe")
	check(worn.ok and worn.tick > 0 and worn.id != "", "the reply has its tick and item")
	same(ann.look()["appearance"]["regions"]["body"]["item"], "robe")
	check("sheet" in views, "the sheet's change is signalled")
	await until(func() -> bool: return seen_by(bob, "Ann").appearance_key == ann.me.appearance_key)
	check("redrawn" in changes, "Bob is told to redraw")

	same(str(await ann.send({"command": "unequip", "slot": "robe"})), "ok")
	same((await ann.send({"command": "equip", "item": worn.id})).id, worn.id)
	await run(ann, "emote yes")
	await until(func() -> bool: return "Ann yes" in events)
	# Godot's JSON makes every number a float, and an entity must go back as one.
	var entity: float = bob.status()["entity"]
	same(str(await ann.send({"command": "trade", "target": entity})), "ok")
	await leave(ann)
	await leave(bob)


func test_failures_name_their_cause() -> void:
	var client := new_client()
	same((await client.command("jump")).error, "disconnected")
	same(client.sheet(), {})
	for address: String in ["", "127.0.0.1", "http://127.0.0.1:1", "127.0.0.1:99999"]:
		check("HOST:PORT" in (await client.open(address)).message, address + " is no address")
	check("colour" in (await client.open(setting("server"), {"colour": 1})).message, "an option")
	same((await client.open(setting("server"), {"name": "Nobody"})).error, "not_found")
	same((await client.open(setting("deaf_server"), login("Cy"))).error, "disconnected")
	same(str(await client.open(setting("server"), login("Cy"))), "ok")
	same((await client.open(setting("server"), login("Cy"))).error, "bad_request")
	same((await client.command("equip plate_helm")).error, "requirement_unmet")
	same((await client.command("frobnicate")).error, "bad_request")
	same((await client.send({"command": "equip"})).error, "bad_request")
	same(client.read("nothing"), null)
	check("nothing" in TroupeLibrary.error_message(), "the error names the view")
	await leave(client)


func test_a_character_has_the_fields_of_the_scene_view() -> void:
	var client := await player("Zoë")
	await until(func() -> bool: return client.characters.size() > 5)
	var scene: Array = client.read("scene")
	same(client.characters.size(), scene.size())
	for index: int in scene.size():
		var who := client.characters[index]
		var row: Dictionary = scene[index]
		for field: String in row:
			_compare(who, field, row[field])
	same(client.me.name, "Zoë")
	check(client.me.vitals.size() > 0, "the pack has public vitals")
	same(client.me.get_position(), client.me.position)
	var kept := client.me
	await leave(client)
	await until(func() -> bool: return client.handle == 0)
	same([kept.name, client.me, client.characters], ["Zoë", null, []])


func test_controls_are_predicted_and_then_confirmed() -> void:
	var relay := Relay.new(setting("server"))
	root.add_child(relay)
	var client := new_client()
	same(str(await client.open(relay.address, login("Rex"))), "ok")
	var start := client.me.position
	relay.set_process(false)
	client.steer(Vector2.RIGHT)
	await until(func() -> bool: return client.me.position.x > start.x)
	same(client.look()["state"]["position"][0], snappedf(start.x, 0.001))
	relay.set_process(true)
	await until(func() -> bool: return client.look()["state"]["position"][0] > start.x + 1)
	client.steer(Vector2.ZERO)
	await until(func() -> bool: return client.me.state == "idle")
	near(client.me.yaw, 90, 0.1)
	client.set_controls(0, 90, TroupeClient.Gait.WALK, 0, 30)
	await until(func() -> bool: return absf(client.me.head_pitch - 30) < 2)
	await leave(client)


func test_reports_move_a_character_in_a_reported_zone() -> void:
	var client := await player("Climber", {"template": "highlander"})
	same(client.zone()["movement"], "reported")
	check(not client.report(Vector3(9, 9, 9), Vector3.ZERO), "the first report is dropped")
	var goal := client.me.position + Vector3(0.2, 0, 0)
	await until(
		func() -> bool:
			client.report(goal, Vector3.ZERO)
			var x: float = client.look()["state"]["position"][0]
			return absf(x - goal.x) < 0.01
	)
	await leave(client)


func test_a_command_survives_a_dropped_connection() -> void:
	var relay := Relay.new(setting("server"))
	root.add_child(relay)
	var client := new_client()
	same(str(await client.open(relay.address, login("Dot"), await fetch_content())), "ok")
	var statuses: Array[String] = []
	client.status_changed.connect(func(now: Dictionary) -> void: statuses.append(now["status"]))
	relay.cut()
	await run(client, "equip robe")
	check("offline" in statuses and statuses[-1] == "playing", "it came back: %s" % [statuses])
	await leave(client)


func test_closing_answers_whoever_waits_and_freeing_does_so_a_frame_later() -> void:
	for ending: String in ["close", "free"]:
		var client := await player("Fay")
		await process_frame
		var errors: Array[String] = []
		var wait := func() -> void: errors.append((await client.command("jump")).error)
		wait.call()
		var handle := client.handle
		client.call(ending)
		same(errors, ["disconnected"] if ending == "close" else [])
		check(TroupeLibrary.client_destroy(handle) < 0, "the handle is gone")
		await until(func() -> bool: return errors == ["disconnected"])


# Godot would also warn of a leak as it ends.
func test_a_scene_that_is_freed_with_its_client_is_not_woken() -> void:
	var scene := Waiter.new()
	root.add_child(scene)
	var client := await player("Flo")
	await process_frame
	client.reparent(scene)
	var errors: Array[String] = []
	scene.wait(client, errors)
	client.command("jump")
	scene.free()
	for frame: int in 3:
		await process_frame
	same(errors, [])


func test_a_guest_keeps_its_account_and_links_it() -> void:
	var client := new_client()
	same(str(await client.open(setting("server"), {"name": "Gus", "create": {}})), "ok")
	await leave(client)
	client.close()
	same(str(await client.open(setting("server"))), "ok")
	same(client.status()["characters"], [{"name": "Gus", "body": "human"}])
	for attempt: int in 2:
		same((await client.join("Nobody")).error, "not_found")
	same(str(await client.delete_character("Gus")), "ok")
	same(client.status()["characters"], [])
	same(str(await client.join("Hal", {"template": "orc"})), "ok")
	same(client.me.body, "orc")
	same(str(await client.link(setting("token"))), "ok")
	await until(func() -> bool: return client.status()["status"] == "playing")
	same(client.status()["account"], "hal")
	await leave(client)


func test_an_empty_name_opens_the_lobby() -> void:
	for nobody: Variant in ["", null]:
		var client := new_client()
		same(str(await client.open(setting("server"), {"name": nobody})), "ok")
		same(client.status()["status"], "lobby")


func test_an_expired_token_is_replaced() -> void:
	var client := new_client()
	client.token_expired.connect(client.set_token.bind(setting("token")))
	var options := {"token": setting("expired_token"), "refreshes_token": true}
	same(str(await client.open(setting("server"), options)), "ok")
	same(client.status()["account"], "hal")


func _compare(who: TroupeCharacter, field: String, wanted: Variant) -> void:
	var got: Variant = who.get("is_self" if field == "self" else field)
	match field:
		"crossfade":  # "fade" takes its place
			pass
		"appearance_key", "facts_key":
			var key: int = got
			same(String.num_uint64(key, 16).lpad(16, "0"), wanted)
		"position":
			var xyz: PackedFloat64Array = wanted
			near(who.position.distance_to(Vector3(xyz[0], xyz[1], xyz[2])), 0, 1e-4)
		"upper":
			same(who.upper_state, "" if wanted == null else wanted["state"])
		_:
			var nothing: Variant = {TYPE_INT: 0, TYPE_FLOAT: -1, TYPE_STRING: ""}.get(typeof(got))
			same([field, got], [field, nothing if wanted == null else wanted])
