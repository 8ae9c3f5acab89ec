extends Node3D
## A player in any zone with simulated movement. After "--" it takes --server=ADDRESS, --name=NAME
## and --template=KEY.

const CAMERA_OFFSET := Vector3(0, 3.2, -6.5)

@onready var _client: TroupeClient = $Client
@onready var _stage: TroupeStage = $Stage
@onready var _scenery: Scenery = $Scenery
@onready var _camera: Camera3D = $Camera
@onready var _message: Label = $Hud/Message
@onready var _command: LineEdit = $Hud/Command


func _ready() -> void:
	_stage.entered.connect(_add_name_tag)
	_client.zone_changed.connect(_on_zone_changed)
	_client.world_changed.connect(_on_world_changed)
	_client.noticed.connect(func(notice: Dictionary) -> void: _message.text = notice["message"])
	_client.closed.connect(func(reason: TroupeReply) -> void: _message.text = reason.message)
	_command.text_submitted.connect(_run)
	var create := {"template": _flag("template", "demo")}
	var options := {"name": _flag("name", "Ann"), "create": create}
	var reply := await _client.open(_flag("server", "127.0.0.1:7450"), options)
	_message.text = reply.message


func _process(_delta: float) -> void:
	if _client.me == null:
		return
	var stick := Vector2.ZERO
	if not _command.has_focus():
		# The camera looks along +Z, so +X is on the left.
		stick.x = _held(KEY_A, KEY_LEFT) - _held(KEY_D, KEY_RIGHT)
		stick.y = _held(KEY_W, KEY_UP) - _held(KEY_S, KEY_DOWN)
	var slowly := Input.is_key_pressed(KEY_SHIFT)
	_client.steer(stick, TroupeClient.Gait.WALK if slowly else TroupeClient.Gait.RUN)
	var target := _client.me.position + Vector3.UP
	_camera.look_at_from_position(target + CAMERA_OFFSET, target)


func _unhandled_key_input(event: InputEvent) -> void:
	var key: InputEventKey = event
	if not key.pressed or key.echo:
		return
	if key.keycode == KEY_ENTER:
		_command.edit()
	elif key.keycode == KEY_SPACE:
		await _run("jump")


static func _flag(flag: String, otherwise: String) -> String:
	for argument: String in OS.get_cmdline_user_args():
		if argument.begins_with("--%s=" % flag):
			return argument.trim_prefix("--%s=" % flag)
	return otherwise


static func _held(letter: Key, arrow: Key) -> float:
	return float(Input.is_physical_key_pressed(letter) or Input.is_physical_key_pressed(arrow))


func _run(line: String) -> void:
	_command.clear()
	_command.release_focus()
	if line != "":
		_message.text = (await _client.command(line)).message


func _add_name_tag(puppet: TroupePuppet, character: TroupeCharacter) -> void:
	var tag := Label3D.new()
	var height: float = _client.look(character.entity)["appearance"]["collider_height"]
	tag.text = character.name
	tag.position.y = height / character.scale + 0.25
	tag.billboard = BaseMaterial3D.BILLBOARD_ENABLED
	tag.font_size = 48
	tag.pixel_size = 0.0028
	puppet.add_child(tag)


func _on_zone_changed(_key: String, _new_content: bool) -> void:
	_scenery.show_zone(_client.zone())
	_scenery.show_things(_client.things())


func _on_world_changed(change: Dictionary) -> void:
	if str(change["kind"]).begins_with("thing"):
		_scenery.show_things(_client.things())
