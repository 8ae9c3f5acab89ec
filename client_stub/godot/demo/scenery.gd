class_name Scenery
extends Node3D
## Plain shapes for a zone's terrain and fixtures, and for what lies on the ground.

const GRASS := Color("6f9a52")
const WATER := Color("4a86b8")
const STONE := Color("b0a898")
const WOOD := Color("8a6240")
const LEAVES := Color("3f7a3c")
const FIRE := Color("f08a2c")
const TREES_PER_SIDE: int = 40

var _zone := Node3D.new()
var _things := Node3D.new()


func _init() -> void:
	add_child(_zone)
	add_child(_things)


func show_zone(zone: Dictionary) -> void:
	_empty(_zone)
	var bounds: Dictionary = zone["bounds"]
	_add_area(bounds, 0, GRASS)
	_add_forest(_box_of(bounds, 0))
	var lift := 0.0  # later areas lie over earlier ones
	for area: Dictionary in zone["areas"]:
		lift += 0.005
		if area["terrain"] == "wall":
			_add_area(area, 3, STONE)
		else:
			_add_area(area, lift, WATER if area["terrain"] == "water" else GRASS)
	for fixture: Dictionary in zone["fixtures"]:
		_add_fixture(fixture)


func show_things(things: Array) -> void:
	_empty(_things)
	for thing: Dictionary in things:
		var side := 0.6 if thing["kind"] == "prop" else 0.2
		_add_block(_things, _position_of(thing) + Vector3.UP * side / 2, Vector3.ONE * side, WOOD)


static func _empty(group: Node) -> void:
	for child: Node in group.get_children():
		child.queue_free()


static func _position_of(placed: Dictionary) -> Vector3:
	var xyz: PackedFloat64Array = placed["position"]
	return Vector3(xyz[0], xyz[1], xyz[2])


static func _add_mesh(parent: Node, centre: Vector3, mesh: PrimitiveMesh, color: Color) -> void:
	var material := StandardMaterial3D.new()
	material.albedo_color = color
	mesh.material = material
	var instance := MeshInstance3D.new()
	instance.mesh = mesh
	instance.position = centre
	parent.add_child(instance)


static func _add_block(parent: Node, centre: Vector3, size: Vector3, color: Color) -> void:
	var box := BoxMesh.new()
	box.size = size
	_add_mesh(parent, centre, box, color)


static func _box_of(area: Dictionary, top: float) -> AABB:
	var from: PackedFloat64Array = area["from"]
	var to: PackedFloat64Array = area["to"]
	return AABB(Vector3(from[0], -1, from[1]), Vector3.ZERO).expand(Vector3(to[0], top, to[1]))


func _add_tree(foot: Vector3, size: float) -> void:
	_add_block(_zone, foot + Vector3.UP * size, Vector3(0.35, 2, 0.35) * size, WOOD)
	var crown := CylinderMesh.new()
	crown.top_radius = 0
	crown.bottom_radius = 1.4 * size
	crown.height = 3.6 * size
	crown.radial_segments = 8
	_add_mesh(_zone, foot + Vector3.UP * 3.2 * size, crown, LEAVES)


# Trees mark where the zone ends.
func _add_forest(box: AABB) -> void:
	var random := RandomNumberGenerator.new()
	random.seed = 1
	for step: int in TREES_PER_SIDE:
		var along := float(step) / TREES_PER_SIDE
		for side: float in [0.0, 1.0]:
			for spot: Vector3 in [Vector3(along, 1, side), Vector3(side, 1, along)]:
				_add_tree(box.position + box.size * spot, random.randf_range(0.9, 1.8))


func _add_area(area: Dictionary, top: float, color: Color) -> void:
	var box := _box_of(area, top)
	_add_block(_zone, box.get_center(), box.size, color)


func _add_fixture(fixture: Dictionary) -> void:
	var spot := Node3D.new()
	spot.position = _position_of(fixture)
	spot.rotation_degrees.y = fixture["yaw"]
	_zone.add_child(spot)
	match fixture["kind"]:
		"seat":
			_add_block(spot, Vector3(0, 0.41, -0.3), Vector3(1.3, 0.06, 0.4), WOOD)
			for side: float in [-0.5, 0.5]:
				_add_block(spot, Vector3(side, 0.19, -0.3), Vector3(0.08, 0.38, 0.32), WOOD)
		"node":
			_add_tree(spot.position, 1)
		"station":
			_add_block(spot, Vector3(0, 0.08, 0), Vector3(0.8, 0.16, 0.8), STONE)
			_add_block(spot, Vector3(0, 0.3, 0), Vector3(0.3, 0.3, 0.3), FIRE)
		"chest":
			_add_block(spot, Vector3(0, 0.3, 0), Vector3(0.9, 0.6, 0.5), WOOD)
		"door":
			_add_block(spot, Vector3(0, 1.1, 0), Vector3(1.2, 2.2, 0.15), WOOD)
