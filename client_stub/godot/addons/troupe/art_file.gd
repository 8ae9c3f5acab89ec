class_name TroupeArtFile
extends RefCounted
## One glTF file, taken apart so that puppets can share its meshes, skeleton and clips.
##
## Its lookups take the names that the artist wrote. Godot rewrites those, in one way in the
## editor's importer and in another at run time, and only this class knows how.


## A mesh, and where it lies: from its skeleton if it is skinned, else from the node that was named.
class Shape:
	var mesh: Mesh
	var skin: Skin
	var transform: Transform3D


# The importer takes these endings of a clip's name as orders to loop, and drops them.
static var _loop_ending := RegEx.create_from_string(r"[_-](loop_mode|loop|cycle)(?=[\d_ ]*$)")

## The file's nodes without any mesh or clip. Null if it has no skeleton.
var rig: PackedScene
## From the root of [member rig].
var skeleton_path: NodePath
var clips := AnimationLibrary.new()

var _shapes: Dictionary[String, Array] = {}
var _bones: Dictionary[String, int] = {}
var _clips: Dictionary[String, StringName] = {}


## Uses the editor's import if there is one, and otherwise reads the file. Null if neither works.
static func open(path: String) -> TroupeArtFile:
	var scene: Node
	if ResourceLoader.exists(path, "PackedScene"):
		var imported: PackedScene = load(path)
		scene = imported.instantiate() if imported != null else null
	elif FileAccess.file_exists(path):
		var document := GLTFDocument.new()
		var state := GLTFState.new()
		if document.append_from_file(path, state) == OK:
			scene = document.generate_scene(state)
	if scene == null:
		return null
	var file := TroupeArtFile.new()
	file._take_apart(scene)
	scene.free()
	return file


# Godot puts _ for the characters that a node path reserves. Case is ignored too, so that the part
# "ranger" finds "Ranger_body".
static func _fold(name: String) -> String:
	return name.validate_node_name().replace(",", "").replace("[", "").to_lower()


## The shapes of a node and of those below it. None if the file has no such node.
func shapes(name: String) -> Array[Shape]:
	var key := _fold(name)
	var found: Array[Shape] = []
	if _shapes.has(key):
		found.assign(_shapes[key])
	return found


func names_starting_with(prefix: String) -> Array[String]:
	var folded := _fold(prefix)
	return _shapes.keys().filter(func(key: String) -> bool: return key.begins_with(folded))


## Its index in the skeleton, or -1.
func bone(name: String) -> int:
	# Godot numbers a bone that has the name of a mesh.
	return _bones.get(_fold(name), _bones.get(_fold(name) + "_2", -1))


## Its name in [member clips], or "".
func clip(name: String) -> StringName:
	var key := _fold(name)
	return _clips.get(key, _clips.get(_loop_ending.sub(key, ""), &""))


func _take_apart(scene: Node) -> void:
	for player: AnimationPlayer in scene.find_children("*", "AnimationPlayer"):
		for name: StringName in player.get_animation_list():
			clips.add_animation(name, player.get_animation(name))
			_clips[_fold(name)] = name
		player.free()
	var skeletons := scene.find_children("*", "Skeleton3D")
	for instance: MeshInstance3D in scene.find_children("*", "MeshInstance3D"):
		_add_shape(instance, scene)
	if skeletons.is_empty():
		return
	var skeleton: Skeleton3D = skeletons[0]
	for index: int in skeleton.get_bone_count():
		_bones[_fold(skeleton.get_bone_name(index))] = index
	skeleton_path = scene.get_path_to(skeleton)
	_keep_only(skeleton, scene)
	rig = PackedScene.new()
	rig.pack(scene)


# A rigid mesh also belongs to each node above it, since a piece may be a group.
func _add_shape(instance: MeshInstance3D, scene: Node) -> void:
	var node: Node3D = instance
	var transform := instance.transform if instance.skin != null else Transform3D.IDENTITY
	while node != scene:
		var shape := Shape.new()
		shape.mesh = instance.mesh
		shape.skin = instance.skin
		shape.transform = transform
		var named: Array = _shapes.get_or_add(_fold(node.name), [])
		named.append(shape)
		if instance.skin != null:
			return
		transform = node.transform * transform
		node = node.get_parent()


static func _keep_only(skeleton: Skeleton3D, node: Node) -> void:
	for child: Node in node.get_children():
		if child == skeleton or child.is_ancestor_of(skeleton):
			_keep_only(skeleton, child)
		else:
			child.free()
