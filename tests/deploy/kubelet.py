"""Stands in for the kubelet: makes a process of a Pod object, probes it and stops it."""

import base64
import re
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

from containers import Container
from control_plane import Namespace, Object


def files_of(namespace: Namespace, volume: Object) -> dict[str, bytes]:
    if "configMap" in volume:
        data = namespace.get("configmap", volume["configMap"]["name"])["data"]
        items = volume["configMap"].get("items") or [{"key": key, "path": key} for key in data]
        return {item["path"]: data[item["key"]].encode() for item in items}
    if "secret" in volume:
        data = namespace.get("secret", volume["secret"]["secretName"])["data"]
        return {name: base64.b64decode(text) for name, text in data.items()}
    assert "emptyDir" in volume, volume
    return {}


def value_of(namespace: Namespace, pod: Object, variable: Object) -> str:
    match variable:
        case {"value": str(value)}:
            return value
        case {"valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}:
            return str(pod["metadata"]["name"])
        case {"valueFrom": {"secretKeyRef": {"name": name, "key": key}}}:
            return files_of(namespace, {"secret": {"secretName": name}})[key].decode()
    raise AssertionError(variable)


def port_of(pod: Object, name: str, protocol: str = "TCP") -> int:
    ports = pod["spec"]["containers"][0]["ports"]
    return int({(port["name"], port["protocol"]): port["containerPort"]
                for port in ports}[name, protocol])


class Pod(Container):
    def __init__(self, namespace: Namespace, pod: Object, home: Path, host: str) -> None:
        self.pod = pod
        [self.spec] = pod["spec"]["containers"]
        assert "command" not in self.spec, "only the image's entry point is run"
        environment = {each["name"]: value_of(namespace, pod, each) for each in self.spec["env"]}
        arguments = [re.sub(r"\$\((\w+)\)", lambda found: environment[found[1]], argument)
                     for argument in self.spec["args"]]
        mounts = {mount["name"]: mount["mountPath"] for mount in self.spec["volumeMounts"]}
        super().__init__(home, host, arguments, environment, list(mounts.values()))
        for volume in pod["spec"]["volumes"]:
            # As the kubelet lays them out: links into a hidden folder.
            folder = Path(self.outside(mounts[volume["name"]]))
            for name, data in files_of(namespace, volume).items():
                (folder / "..data" / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / "..data" / name).write_bytes(data)
            for entry in folder.glob("..data/*"):
                (folder / entry.name).symlink_to(f"..data/{entry.name}")
        # So that clients dial the port which Services lead to.
        self.game = f"{host}:{port_of(pod, 'game-tcp')}"

    def passes(self, kind: str) -> bool:
        probe = self.spec[f"{kind}Probe"]
        port = port_of(self.pod, probe["httpGet"]["port"])
        with closing(HTTPConnection(self.host, port, timeout=probe["timeoutSeconds"])) as asked:
            try:
                asked.request("GET", probe["httpGet"]["path"])
                return 200 <= asked.getresponse().status < 400
            except OSError:
                return False

    def pre_stop(self) -> tuple[int, str]:
        ran = self.execute(self.spec["lifecycle"]["preStop"]["exec"]["command"])
        return ran.returncode, ran.stderr
