extends "suite.gd"
## Runs on the wardrobe of awkward_art.py, which says how to read a clip and its time off a bone.

const IDLE: float = 0.0
const WALK: float = 10.0
const CUT: float = 20.0
const RUN: float = 30.0
const AXE: Dictionary = {
	"mesh": "Axe.Big",
	"bone": "rig:Hand.R",
	"origin": [0, 0, 3],
	"rotation": [0, 1, 0, 0],
	"fit": 0.5,
	"dye": [100, 0, 0],
	"stowed": {"bone": "Spine.01", "origin": [0, 0, -1], "rotation": [1, 0, 0, 0]},
}


func test_regions_choices_and_colours() -> void:
	var puppet := _puppet({"look_meshes": {"hair": "Hair:Long"}, "scale": 1.2})
	same(_worn(puppet), ["Feet", "Hair_Long", "Head", "base_eyes", "ranger_body"])
	near(puppet.scale.y, 1.2, 1e-5)
	same(_color(puppet, "Head"), "c08040")
	same(_color(puppet, "Hair_Long"), "0000ff")
	same(_color(puppet, "ranger_body"), "3366ff")
	same(_color(puppet, "Feet"), "ffffff")
	for mesh: MeshInstance3D in puppet.meshes():
		check(mesh.skin != null and mesh.get_node(mesh.skeleton) == puppet.skeleton, "skinned")
	var layers := [{"dye": [100, 0, 0]}, {"dye": [0, 100, 0]}]
	puppet.dress(_appearance({"look_meshes": {"hair": "Hair:Long"}, "textures": {"Torso": layers}}))
	same(_color(puppet, "Hair_Long"), "00ff00")
	puppet.dress(_appearance({"regions": {"body": _part(1)}}))
	same(_worn(puppet), ["base_eyes", "ranger_body_1"])


func test_a_piece_hangs_at_its_fit_and_is_stowed() -> void:
	var puppet := _puppet({"attachments": [AXE]})
	var axe := _mesh(puppet, "Axe_Big")
	check(axe.get_parent() == puppet.socket("rig:Hand.R"), "the axe is in the hand")
	check(axe.position.is_equal_approx(Vector3(0, -0.5, 3)), "turned and moved: %v" % axe.position)
	near(axe.basis.get_scale().x, 0.5, 1e-5)
	same(_color(puppet, "Axe_Big"), "ff0000")
	puppet.perform(_activity({"stowed": true}), 0)
	check(axe.get_parent() == puppet.socket("Spine.01"), "the axe is on the back")
	check(axe.position.is_equal_approx(Vector3(0, 0.5, -1)), "moved: %v" % axe.position)
	puppet.perform(_activity({}), 0)
	check(axe.get_parent() == puppet.socket("rig:Hand.R"), "the axe is in the hand again")


func test_a_swap_keeps_the_walk_and_the_other_meshes() -> void:
	var puppet := _puppet({})
	_perform(puppet, {"clip": "Walk_Loop"}, 0.5)
	var feet := _mesh(puppet, "Feet")
	var regions := {"body": _part(1), "feet": {"bare": "Feet"}}
	puppet.dress(_appearance({"regions": regions, "attachments": [AXE]}))
	same(_worn(puppet), ["Axe_Big", "Feet", "base_eyes", "ranger_body_1"])
	check(_mesh(puppet, "Feet") == feet, "the feet are the same node")
	near(_at(puppet, "Leg.L"), WALK + 0.5, 0.01)
	puppet.perform(_activity({"clip": "Walk_Loop"}), 0.25)
	near(_at(puppet, "Leg.L"), WALK + 0.75, 0.01)


func test_puppets_share_meshes_and_materials() -> void:
	var first := _puppet({})
	var second := _puppet({}, first.wardrobe)
	var armed := _puppet({"attachments": [AXE]}, first.wardrobe)
	check(first.outfit == second.outfit and first.outfit != armed.outfit, "one outfit for a key")
	for other: TroupePuppet in [second, armed]:
		var mine := _mesh(first, "ranger_body")
		var theirs := _mesh(other, "ranger_body")
		check(mine.mesh == theirs.mesh, "one mesh")
		check(mine.get_active_material(0) == theirs.get_active_material(0), "one material")
	_perform(first, {"clip": "Walk_Loop"}, 0)
	_perform(second, {"clip": "Run-cycle"}, 0)
	near(_at(first, "Leg.L"), WALK, 0.01)
	near(_at(second, "Leg.L"), RUN, 0.01)


func test_clips_run_at_their_rate_and_fade() -> void:
	var puppet := _puppet({})
	_perform(puppet, {"clip": "Walk_Loop", "rate": 2}, 1.25)
	near(_at(puppet, "Leg.L"), WALK + 0.5, 0.01)
	_perform(puppet, {"clip": "Run-cycle", "fade": 0.4}, 0.1)
	near(_at(puppet, "Leg.L"), lerpf(WALK + 0.7, RUN + 0.6, 0.25), 0.01)
	var before := _at(puppet, "Leg.L")
	_perform(puppet, {"clip": "Idle_Loop"}, 0)
	near(_at(puppet, "Leg.L"), before, 0.01)
	_perform(puppet, {"clip": "Idle_Loop"}, 0.5)
	near(_at(puppet, "Leg.L"), IDLE + 1.1, 0.01)
	same(puppet.base.plays.size(), 1)


func test_an_action_is_fitted_joined_part_way_and_repeated() -> void:
	var puppet := _puppet({})
	var cut := {"clip": "Rig|Cut.A", "loop": false, "length": 0.5}
	_perform(puppet, cut.merged({"elapsed": 0.375}), 0)
	near(_at(puppet, "Leg.L"), CUT + 1.5, 0.01)
	_perform(puppet, cut.merged({"elapsed": 0.0}), 0)
	same(puppet.base.plays.size(), 2)
	puppet.perform(_activity(cut.merged({"elapsed": 0.25})), 0.25)
	near(_at(puppet, "Leg.L"), CUT + 1, 0.01)
	_perform(puppet, {"clip": "Rig|Cut.A", "loop": false, "elapsed": 60}, 1)
	near(_at(puppet, "Leg.L"), CUT + 2, 0.01)


func test_an_idle_that_stands_in_for_an_action_goes_on() -> void:
	var puppet := _puppet({})
	_perform(puppet, {}, 0.5)
	puppet.perform(_activity({"loop": false, "length": 0.2, "elapsed": 0.1}), 0.1)
	near(_at(puppet, "Leg.L"), IDLE + 0.6, 0.01)


func test_the_upper_layer_moves_only_the_upper_body() -> void:
	var puppet := _puppet({})
	var upper := {"clip": "Rig|Cut.A", "loop": false, "elapsed": 0.5, "length": 1, "fade": 0.2}
	_perform(puppet, {"clip": "Walk_Loop"}, 0)
	_perform(puppet, {"clip": "Walk_Loop", "upper": upper}, 0.1)
	near(_at(puppet, "Head"), lerpf(WALK + 0.1, CUT + 1, 0.5), 0.01)
	_perform(puppet, {"clip": "Walk_Loop", "upper": upper}, 0.1)
	for bone: String in ["Spine.01", "Head", "rig:Hand.R"]:
		near(_at(puppet, bone), CUT + 1, 0.01)
	for bone: String in ["Hips", "Leg.L"]:
		near(_at(puppet, bone), WALK + 0.2, 0.01)
	_perform(puppet, {"clip": "Walk_Loop"}, 0.3)
	near(_at(puppet, "Head"), WALK + 0.5, 0.01)


func test_the_head_aims_and_the_back_bends() -> void:
	var puppet := _puppet({})
	var head := puppet.socket("Head")
	var spine := puppet.socket("Spine.01")
	await _settle(puppet, {})
	var rest := head.global_basis
	await _settle(puppet, {"head_yaw": 60})
	var forward := head.global_basis * rest.inverse() * Vector3.MODEL_FRONT
	near(rad_to_deg(atan2(forward.x, forward.z)), 60, 0.5)
	near(rad_to_deg((spine.global_basis * rest.inverse()).get_euler().y), 30, 0.5)
	await _settle(puppet, {"head": 30})
	near((head.global_basis * rest.inverse() * Vector3.MODEL_FRONT).y, 0.5, 0.01)
	await _settle(puppet, {"posture": "stooped"})
	near((spine.global_basis * rest.inverse() * Vector3.UP).z, sin(deg_to_rad(25)), 0.01)


func test_what_is_missing_is_reported_once_and_the_rest_is_drawn() -> void:
	var puppet := _puppet({})
	var missed: Array[String] = []
	puppet.wardrobe.missed.connect(missed.append)
	var pieces := [AXE.merged({"mesh": "Lost"}, true), AXE.merged({"bone": "Lost"}, true)]
	for hair: String in ["Lost", "Lost", "Hair:Long"]:
		puppet.dress(_appearance({"look_meshes": {"hair": hair}, "attachments": pieces}))
		_perform(puppet, {"clip": "Lost"}, 0.1)
	same(missed, ["mesh Lost", "piece Lost", "bone Lost", "clip Lost"])
	same(puppet.meshes().size(), 5)
	puppet.dress(_appearance({"body": "Lost"}))
	_perform(puppet, {}, 0.1)
	same([puppet.skeleton, puppet.meshes(), puppet.get_child_count()], [null, [], 0])
	puppet.dress(_appearance({}))
	_perform(puppet, {"clip": "Walk_Loop"}, 0)
	near(_at(puppet, "Leg.L"), WALK, 0.01)


func test_a_bad_wardrobe_says_why() -> void:
	check("There is no" in TroupeWardrobe.new("user://nowhere").problem, "no folder")
	var cases := {"{": "not JSON", "[]": "the whole", '{"bodies": {"a": {"head": 1}}}': "a/head"}
	for text: String in cases:
		var file := FileAccess.open("user://wardrobe.json", FileAccess.WRITE)
		file.store_string(text)
		file.close()
		var problem := TroupeWardrobe.new("user://").problem
		check(str(cases[text]) in problem, problem)


static func _part(palette: int) -> Dictionary:
	return {"part": "ranger", "palette": palette, "dye": [20, 40, 100]}


static func _appearance(changes: Dictionary) -> Dictionary:
	var plain := {
		"key": str(changes),
		"body": "doll",
		"scale": 1,
		"looks": {"skin": "tan"},
		"look_meshes": {},
		"colors": {"Torso": [0, 0, 255]},
		"textures": {},
		"regions":
		{"body": _part(0), "feet": {"bare": "Feet"}, "head": {"bare": "Head"}, "acc": null},
		"attachments": [],
	}
	return plain.merged(changes, true)


static func _activity(changes: Dictionary) -> Dictionary:
	var plain := {"clip": "Idle_Loop", "loop": true, "rate": 1, "elapsed": null, "length": null}
	plain.merge({"fade": 0.2, "upper": null, "stowed": false})
	plain.merge({"head": 0, "head_yaw": 0, "posture": "upright"})
	return plain.merged(changes, true)


# Starts it, and then lets the time pass.
static func _perform(puppet: TroupePuppet, changes: Dictionary, seconds: float) -> void:
	puppet.perform(_activity(changes), 0)
	puppet.perform(_activity(changes), seconds)


static func _at(puppet: TroupePuppet, bone: String) -> float:
	return puppet.skeleton.get_bone_pose_position(puppet.outfit.model.bone(bone)).x


static func _worn(puppet: TroupePuppet) -> Array:
	var nodes := puppet.find_children("*", "MeshInstance3D", true, false)
	var names := nodes.map(func(node: Node) -> String: return node.name)
	names.sort()
	return names


static func _mesh(puppet: TroupePuppet, mesh: String) -> MeshInstance3D:
	return puppet.find_child(mesh, true, false)


static func _color(puppet: TroupePuppet, mesh: String) -> String:
	var material: BaseMaterial3D = _mesh(puppet, mesh).get_active_material(0)
	return material.albedo_color.to_html(false)


func _puppet(changes: Dictionary, wardrobe: TroupeWardrobe = null) -> TroupePuppet:
	var puppet := TroupePuppet.new()
	puppet.wardrobe = wardrobe if wardrobe != null else TroupeWardrobe.new(setting("wardrobe"))
	root.add_child(puppet)
	puppet.dress(_appearance(changes))
	return puppet


# Several frames, so that an aim which added to itself would show.
func _settle(puppet: TroupePuppet, changes: Dictionary) -> void:
	for frame: int in 3:
		puppet.perform(_activity(changes), 1)
		await process_frame
