extends "suite.gd"


func test_every_vector_derives_as_recorded() -> void:
	var content := TroupeContent.from_bytes((await fetch_content()).to_bytes())
	check(not vectors().is_empty(), "there are vectors")
	for vector: Dictionary in vectors():
		var look := content.read("look", {"state": vector["state"], "tick": vector["tick"]})
		for part: String in ["appearance", "activity"]:
			same([vector["about"], look.get(part)], [vector["about"], vector[part]])
	print("note: %d vectors were compared" % vectors().size())


func test_bad_content_and_bad_states_are_refused() -> void:
	same(TroupeContent.from_bytes("not content".to_utf8_buffer()), null)
	same(TroupeContent.from_bytes(PackedByteArray()), null)
	var content := await fetch_content()
	same(content.read("look", {"state": {"body": "dragon"}, "tick": 0}), {})
	check("dragon" in TroupeLibrary.error_message(), "the error names the body")
