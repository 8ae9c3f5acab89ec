class_name TroupeWardrobe
extends RefCounted
## A folder of art with a wardrobe.json. It turns a derived appearance into meshes and materials.

## The wardrobe lacks something that an appearance or an activity names. Each comes once, and is
## also a warning.
signal missed(what: String)

## When this many outfits are kept, all are forgotten. Puppets keep the ones that they wear.
const MAX_OUTFITS: int = 1024
# The types in wardrobe.json, by example. "*" stands for any key.
const _BODY: Dictionary = {
	"models": [{"when": {"*": ""}, "file": ""}],
	"head": [""],
	"upper": "",
	"stoop": "",
	"postures": {"*": 0.0},
	"tints": {"*": {"*": ""}},
}
const _LAYOUT: Dictionary = {"bodies": {"*": _BODY}, "pieces": [""]}

## Why the folder cannot be used, or "".
var problem: String = ""

var _folder: String
var _index: Dictionary
var _files: Dictionary[String, TroupeArtFile] = {}
var _outfits: Dictionary[String, TroupeOutfit] = {}
var _materials: Dictionary[Array, Material] = {}
var _missed: Dictionary[String, bool] = {}


## [param folder] may be in the project, where the editor imports it, or anywhere on disk.
func _init(folder: String) -> void:
	_folder = folder
	var path := folder.path_join("wardrobe.json")
	var json := JSON.new()
	if not FileAccess.file_exists(path):
		problem = "There is no %s." % path
	elif json.parse(FileAccess.get_file_as_string(path)) != OK:
		problem = "%s is not JSON: %s." % [path, json.get_error_message()]
	elif _fault_in(json.data, _LAYOUT, "") != "":
		problem = "%s: %s." % [path, _fault_in(json.data, _LAYOUT, "")]
	else:
		_index = json.data


## For the "appearance" of a look.
func outfit(appearance: Dictionary) -> TroupeOutfit:
	var key: String = appearance["key"]
	if not _outfits.has(key):
		if _outfits.size() >= MAX_OUTFITS:
			forget_outfits()
		_outfits[key] = _make_outfit(appearance)
	return _outfits[key]


## For new content, which can move a socket's bone or its stowed place and leave the key as it was.
func forget_outfits() -> void:
	_outfits.clear()
	_materials.clear()


## Reads every file now, as behind a loading screen. Otherwise each is read when it is first worn.
func preload_files() -> void:
	var bodies: Dictionary = _index.get("bodies", {})
	for body: Dictionary in bodies.values():
		for model: Dictionary in body.get("models", []):
			_file(str(model.get("file")))
	for path: String in _index.get("pieces", []):
		_file(path)


func report_missing(what: String) -> void:
	if not _missed.has(what):
		_missed[what] = true
		push_warning("Troupe: the wardrobe %s has no %s." % [_folder, what])
		missed.emit(what)


static func _fault_in(value: Variant, example: Variant, path: String) -> String:
	if typeof(value) != typeof(example):
		return "%s must be a %s" % [path if path else "the whole", type_string(typeof(example))]
	var fault := ""
	if value is Array:
		for element: Variant in value:
			fault = fault if fault else _fault_in(element, example[0], path + "[]")
	elif value is Dictionary:
		var members: Dictionary = example
		for key: String in value:
			var member: Variant = members.get(key, members.get("*"))
			if member != null and fault == "":
				fault = _fault_in(value[key], member, path.path_join(key))
	return fault


func _file(path: String) -> TroupeArtFile:
	if not _files.has(path):
		_files[path] = TroupeArtFile.open(_folder.path_join(path))
		if _files[path] == null:
			report_missing("readable file " + path)
	return _files[path]


func _model(body: Dictionary, looks: Dictionary) -> TroupeArtFile:
	for model: Dictionary in body.get("models", []):
		var when: Dictionary = model.get("when", {})
		if looks.merged(when, true) == looks:
			return _file(str(model.get("file")))
	return null


func _make_outfit(appearance: Dictionary) -> TroupeOutfit:
	var made := TroupeOutfit.new()
	var bodies: Dictionary = _index.get("bodies", {})
	var body: Dictionary = bodies.get(appearance["body"], {})
	var looks: Dictionary = appearance["looks"]
	var model := _model(body, looks)
	if model == null or model.rig == null:
		report_missing("model with a skeleton for the body %s" % appearance["body"])
		return made
	made.model = model
	for bone: String in body.get("head", []):
		if _bone(model, bone) >= 0:
			made.head_bones.append(model.bone(bone))
	made.upper_bone = _bone(model, body.get("upper"))
	made.stoop_bone = _bone(model, body.get("stoop"))
	made.postures = body.get("postures", {})

	var colors := TroupeColors.new(appearance, body)
	var meshes: Dictionary = appearance["look_meshes"]
	for name: String in model.names_starting_with("Base") + meshes.values():
		made.garments += _garments(model, name, colors, TroupeColors.UNDYED)
	var regions: Dictionary = appearance["regions"]
	for region: String in regions:
		if regions[region] != null:
			var drawn: Dictionary = regions[region]
			made.garments += _region(model, region, drawn, colors)
	for attachment: Dictionary in appearance["attachments"]:
		made.garments += _piece(model, attachment, colors)
	return made


func _region(
	model: TroupeArtFile, region: String, drawn: Dictionary, colors: TroupeColors
) -> Array[TroupeOutfit.Garment]:
	if drawn.has("bare"):
		return _garments(model, str(drawn["bare"]), colors, TroupeColors.UNDYED)
	if not drawn.has("part"):  # a choice, whose mesh is among the look_meshes
		return []
	var plain := "%s_%s" % [drawn["part"], region]
	var in_palette := "%s_%d" % [plain, drawn["palette"]]
	var dye: Array = drawn["dye"]
	return _garments(model, in_palette if model.shapes(in_palette) else plain, colors, dye)


func _piece(
	model: TroupeArtFile, attachment: Dictionary, colors: TroupeColors
) -> Array[TroupeOutfit.Garment]:
	var name: String = attachment["mesh"]
	var fit: float = attachment["fit"]
	var held := _place(model, attachment, fit)
	if held == null:
		return []
	var stowed: TroupeOutfit.Place
	if attachment.get("stowed") != null:
		var socket: Dictionary = attachment["stowed"]
		stowed = _place(model, socket, fit)
	for path: String in _index.get("pieces", []):
		if _file(path) == null or _file(path).shapes(name).is_empty():
			continue
		var dye: Array = attachment["dye"]
		var garments := _garments(_file(path), name, colors, dye)
		for garment: TroupeOutfit.Garment in garments:
			garment.held = held
			garment.stowed = stowed if stowed != null else held
		return garments
	report_missing("piece " + name)
	return []


func _place(model: TroupeArtFile, socket: Dictionary, fit: float) -> TroupeOutfit.Place:
	var place := TroupeOutfit.Place.new()
	place.bone = _bone(model, socket["bone"])
	if place.bone < 0:
		return null
	var xyz: PackedFloat64Array = socket["origin"]
	var wxyz: PackedFloat64Array = socket["rotation"]
	var rotation := Quaternion(wxyz[1], wxyz[2], wxyz[3], wxyz[0]).normalized()
	place.transform = Transform3D(Basis(rotation) * fit, Vector3(xyz[0], xyz[1], xyz[2]))
	return place


# `name` is null where none is asked for.
func _bone(model: TroupeArtFile, name: Variant) -> int:
	if name == null:
		return -1
	var index := model.bone(str(name))
	if index < 0:
		report_missing("bone %s" % name)
	return index


func _garments(
	file: TroupeArtFile, name: String, colors: TroupeColors, dye: Array
) -> Array[TroupeOutfit.Garment]:
	var garments: Array[TroupeOutfit.Garment] = []
	for shape: TroupeArtFile.Shape in file.shapes(name):
		var garment := TroupeOutfit.Garment.new()
		garment.name = name
		garment.shape = shape
		for surface: int in shape.mesh.get_surface_count():
			var material := shape.mesh.surface_get_material(surface)
			garment.materials.append(_colored(material, colors, dye))
		garments.append(garment)
	if garments.is_empty():
		report_missing("mesh " + name)
	return garments


func _colored(material: Material, colors: TroupeColors, dye: Array) -> Material:
	var plain := material as BaseMaterial3D
	if plain == null:
		return material
	var albedo := colors.albedo(plain.resource_name, plain.albedo_color, dye)
	if albedo.is_equal_approx(plain.albedo_color):
		return plain
	if not _materials.has([plain, albedo]):
		var copy: BaseMaterial3D = plain.duplicate()
		copy.albedo_color = albedo
		_materials[[plain, albedo]] = copy
	return _materials[[plain, albedo]]
