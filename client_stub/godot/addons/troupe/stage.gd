class_name TroupeStage
extends Node3D
## Keeps a [TroupePuppet] for everyone whom a client sees, as its own children.

## The puppet is dressed and in place. Add a name tag or a health bar to it here.
signal entered(puppet: TroupePuppet, character: TroupeCharacter)
## The puppet is about to be freed.
signal left(puppet: TroupePuppet)

## Set it before the stage enters the tree. Another can take its place later.
@export var client: TroupeClient:
	set = _set_client
## The folder with wardrobe.json, which is opened unless [member wardrobe] is set.
@export_dir var wardrobe_folder: String = "res://art"

var wardrobe: TroupeWardrobe
## By entity. One that the game frees stays away until its character comes into view again.
var puppets: Dictionary[int, TroupePuppet] = {}

var _in_view: Dictionary[int, bool] = {}
var _keys: Dictionary[int, int] = {}
var _characters: Array[TroupeCharacter] = []


func _init() -> void:
	process_priority = -50  # after the client, and before a camera that follows a puppet


func _ready() -> void:
	if wardrobe == null:
		wardrobe = TroupeWardrobe.new(wardrobe_folder)
	if wardrobe.problem != "" or client == null:
		push_error("Troupe: ", wardrobe.problem if client else "The stage has no client.")
		set_process(false)


func _process(delta: float) -> void:
	if not is_instance_valid(client):
		_remove_all_but([])
		return
	if not is_same(client.characters, _characters):
		_remove_all_but(client.characters)
	for who: TroupeCharacter in _characters:
		var entity := who.entity
		var is_new := not _in_view.has(entity)
		if is_new:
			_add(entity)
		if not is_instance_valid(puppets.get(entity)):
			puppets.erase(entity)
			continue
		if _keys.get(entity) != who.appearance_key:
			_dress(who)
		puppets[entity].follow(who, delta)
		if is_new:
			entered.emit(puppets[entity], who)


func _set_client(next: TroupeClient) -> void:
	if is_instance_valid(client):
		client.zone_changed.disconnect(_on_zone_changed)
	if is_node_ready():
		_on_zone_changed("", true)
	client = next
	if client != null:
		client.zone_changed.connect(_on_zone_changed)


func _add(entity: int) -> void:
	_in_view[entity] = true
	var puppet := TroupePuppet.new()
	puppet.name = "Puppet%d" % entity
	puppet.wardrobe = wardrobe
	puppets[entity] = puppet
	add_child(puppet)


func _dress(who: TroupeCharacter) -> void:
	var look := client.look(who.entity)
	if not look.is_empty():  # a listener may have closed the client
		var appearance: Dictionary = look["appearance"]
		puppets[who.entity].dress(appearance)
		_keys[who.entity] = who.appearance_key


func _remove_all_but(characters: Array[TroupeCharacter]) -> void:
	_characters = characters
	var gone := _in_view.duplicate()
	for who: TroupeCharacter in characters:
		gone.erase(who.entity)
	for entity: int in gone:
		var puppet: TroupePuppet = null
		if is_instance_valid(puppets.get(entity)):
			puppet = puppets[entity]
		puppets.erase(entity)
		_in_view.erase(entity)
		_keys.erase(entity)
		if puppet != null:
			left.emit(puppet)
			puppet.queue_free()


func _on_zone_changed(_key: String, new_content: bool) -> void:
	if new_content and wardrobe != null:
		wardrobe.forget_outfits()
		_keys.clear()
