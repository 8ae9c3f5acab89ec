extends "suite.gd"
## Puppets of the generated art, as one player sees others on a real server.

var _stage: TroupeStage


func test_an_equip_shows_and_the_walk_goes_on() -> void:
	var watcher := await _watch()
	var ann := await player("Ann")
	var puppet := await _puppet_of(ann)
	check(_has(puppet, "ranger_body") and _has(puppet, "Hatchet"), "she has her tunic and hatchet")
	await run(ann, "walk 270 walk")
	await until(func() -> bool: return puppet.base.current().clip == "Walk_Loop")
	var walk := puppet.base.current()
	var legs := puppet.find_child("ranger_legs", true, false)
	ann.send({"command": "equip", "item": "robe"})
	await until(
		func() -> bool:
			var in_robe := _has(puppet, "peasant_body_1")
			check(in_robe != _has(puppet, "ranger_body"), "each frame has exactly one body")
			return in_robe
	)
	check(puppet.base.current() == walk, "the walk was not started again")
	check(is_instance_valid(legs) and legs.is_inside_tree(), "her legs were left alone")
	await until(func() -> bool: return puppet.basis.z.dot(Vector3.LEFT) > 0.999)
	await run(ann, "guard on")
	await until(func() -> bool: return puppet.upper.current() != null)
	same([puppet.base.current().clip, puppet.upper.current().clip], ["Walk_Loop", "Sword_Idle"])

	var left: Array[TroupePuppet] = []
	_stage.left.connect(left.append)
	var id := puppet.get_instance_id()
	await leave(ann)
	await until(func() -> bool: return not is_instance_id_valid(id))
	same(left.size(), 1)
	await leave(watcher)
	await until(func() -> bool: return _stage.get_child_count() == 0)


func test_a_seat_lowers_the_hips_and_stows_the_hatchet() -> void:
	var watcher := await _watch()
	var bob := await player("Bob")
	var puppet := await _puppet_of(bob)
	var hatchet := puppet.find_child("Hatchet", true, false)
	check(hatchet.get_parent() == puppet.socket("hand_r"), "the hatchet is in his hand")
	await run(bob, "goto bench_1")
	await until(func() -> bool: return bob.me.speed == 0 and bob.me.position.x > 2)
	await run(bob, "sit bench_1")
	await until(func() -> bool: return hatchet.get_parent() == puppet.socket("spine_03"))
	var hips := puppet.socket("pelvis")
	await process_frame
	await until(func() -> bool: return hips.global_position.y < 0.6)
	near(puppet.position.distance_to(Vector3(4, 0, 3)), 0, 0.01)
	await leave(bob)
	await leave(watcher)


func test_a_puppet_that_the_game_frees_stays_away() -> void:
	var watcher := await _watch()
	(await _puppet_of(watcher)).queue_free()
	await until(func() -> bool: return not _stage.puppets.has(watcher.me.entity))
	await until(func() -> bool: return not _stage.puppets.is_empty())
	await process_frame
	check(not _stage.puppets.has(watcher.me.entity), "it is not made again")
	_stage.get_child(0).free()
	watcher.close()
	await until(func() -> bool: return _stage.puppets.is_empty())


func test_a_stage_takes_another_client() -> void:
	(await _watch()).queue_free()
	var next := await player("Next")
	_stage.client = next
	var puppet := await _puppet_of(next)
	var outfit := puppet.outfit
	next.zone_changed.emit("village", true)
	await until(func() -> bool: return puppet.outfit != outfit)
	await leave(next)


# The warning for anything that is missing would fail this.
func test_every_vector_can_be_drawn() -> void:
	var content := await fetch_content()
	var puppet := TroupePuppet.new()
	puppet.wardrobe = TroupeWardrobe.new(setting("wardrobe"))
	puppet.wardrobe.preload_files()
	root.add_child(puppet)
	for vector: Dictionary in vectors():
		var look := content.read("look", {"state": vector["state"], "tick": vector["tick"]})
		var appearance: Dictionary = look["appearance"]
		var activity: Dictionary = look["activity"]
		puppet.dress(appearance)
		puppet.perform(activity, 0.05)
		check(not puppet.meshes().is_empty(), "%s is drawn" % vector["about"])
		same(puppet.base.current().clip, activity["clip"])


static func _has(puppet: TroupePuppet, mesh: String) -> bool:
	return puppet.find_child(mesh, true, false) != null


func _watch() -> TroupeClient:
	_stage = TroupeStage.new()
	_stage.client = await player("Watcher")
	_stage.wardrobe_folder = setting("wardrobe")
	root.add_child(_stage)
	return _stage.client


func _puppet_of(client: TroupeClient) -> TroupePuppet:
	await until(func() -> bool: return _stage.puppets.has(client.me.entity))
	return _stage.puppets[client.me.entity]
