extends "suite.gd"
## A game with scripts, instances and mounts.


func test_calls_messages_and_instances() -> void:
	var ann := await player("Ann")
	var heard: Array[Dictionary] = []
	ann.noticed.connect(heard.append)
	var text := 'a; "b" \\ ü'
	same(str(await ann.send({"command": "call", "name": "say", "args": {"text": text}})), "ok")
	await until(func() -> bool: return not heard.is_empty())
	same(heard[0]["data"], {"who": "Ann", "text": text})
	var cy := await player("Cy")
	await until(func() -> bool: return seen_by(ann, "Cy") != null)
	var reply := await ann.send({"command": "call", "name": "inspect", "args": {"who": "Cy"}})
	same([reply.message, reply.result["main_hand"]], ["", {"name": "Sword"}])
	await leave(cy)

	var speeds: Array[float] = []
	ann.speed_changed.connect(speeds.append)
	await transact({"op": "apply_effect", "character": "Ann", "effect": "haste"})
	await until(func() -> bool: return 150.0 in speeds)

	var places: Array[String] = []
	ann.zone_changed.connect(func(key: String, _new_content: bool) -> void: places.append(key))
	ann.instance_changed.connect(places.append)
	await transact({"op": "teleport", "character": "Ann", "zone": "crypt", "instance": "ours"})
	await until(func() -> bool: return places.size() == 2)
	same(places, ["crypt", "ours"])
	await leave(ann)


func test_a_rider_is_drawn_on_its_horse() -> void:
	var stage := TroupeStage.new()
	var bob := await player("Bob")
	stage.client = bob
	root.add_child(stage)
	await transact({"op": "teleport", "character": "Bob", "position": [4, 0, -2]})
	await until(func() -> bool: return seen_by(bob, "Horse") != null)
	same(str(await bob.send({"command": "ride", "target": seen_by(bob, "Horse").entity})), "ok")
	await until(func() -> bool: return stage.puppets.has(bob.me.mount))
	var horse := stage.puppets[bob.me.mount]
	var rider := stage.puppets[bob.me.entity]
	var start := horse.position
	bob.steer(Vector2.DOWN)
	await until(func() -> bool: return horse.position.z > start.z + 1)
	near(horse.to_local(rider.global_position).distance_to(Vector3(0, 1.2, 0)), 0, 0.01)
	same(rider.base.current().clip, "Ride")
	check(not horse.meshes().is_empty(), "the horse is drawn")
	await leave(bob)
