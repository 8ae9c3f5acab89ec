extends "suite.gd"


func test_each_transport_plays_and_hears_why_it_was_closed() -> void:
	var addresses: Array[String] = [
		"tcp://" + setting("server"),
		setting("server").replace("127.0.0.1", "localhost"),
		"ws://%s/play" % setting("server"),
		"tls://" + _secure(),
		"wss://" + _secure(),
	]
	for address: String in addresses:
		var first := _trusting_client()
		same([address, str(await first.open(address, login("Ann")))], [address, "ok"])
		await run(first, "emote yes")
		var reasons: Array[String] = []
		first.closed.connect(func(reason: TroupeReply) -> void: reasons.append(reason.error))
		var second := _trusting_client()
		same(str(await second.open(address, login("Ann"))), "ok")
		await until(func() -> bool: return not reasons.is_empty())
		same([address, reasons], [address, ["replaced"]])
		await leave(second)


func test_an_unknown_certificate_is_refused() -> void:
	for scheme: String in ["tls://", "wss://"]:
		var client := new_client()
		same((await client.open(scheme + _secure(), login("Eve"))).error, "disconnected")
		same(client.handle, 0)


func _secure() -> String:
	return setting("secure_server").replace("127.0.0.1", "localhost")


func _trusting_client() -> TroupeClient:
	var certificate := X509Certificate.new()
	certificate.load(setting("certificate"))
	var client := new_client()
	client.tls_options = TLSOptions.client(certificate)
	return client
