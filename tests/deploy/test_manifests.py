"""deploy/kubernetes, and what the manual says of ConfigMaps, against a real API server."""

import json

from tests.support import ROOT


def config_map(name, data):
    return json.dumps({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data})


def test_the_server_keeps_the_native_sidecar_and_its_probes(applied, sidecar):
    assert sorted(applied) == ["ConfigMap", "Deployment"]
    assert sidecar["restartPolicy"] == "Always"
    assert {"startupProbe", "readinessProbe", "livenessProbe"} <= sidecar.keys()


def test_a_misspelt_field_would_be_refused(kubectl):
    manifest = (ROOT / "deploy/kubernetes/deployment.yaml").read_text().replace("startupProbe", "startProbe")
    error = kubectl("apply", "--server-side", "--validate=strict", "-f", "-", stdin=manifest, fails=True)
    assert "startProbe" in error


def test_the_sidecar_meets_the_restricted_pod_security_standard(kubectl, pod, sidecar):
    kubectl("create", "namespace", "restricted")
    kubectl("label", "namespace", "restricted", "pod-security.kubernetes.io/enforce=restricted")
    kubectl("create", "serviceaccount", "default", "--namespace=restricted")

    def create(spec, fails=False):
        manifest = json.dumps({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "chat"}, "spec": spec})
        return kubectl("create", "--namespace=restricted", "-f", "-", stdin=manifest, fails=fails)

    # The engine is a placeholder, whose security is its owner's to set.
    error = create(pod, fails=True)
    assert '"engine"' in error and '"replycheck"' not in error
    engine = pod["containers"][0] | {"securityContext": sidecar["securityContext"]}
    assert "created" in create(pod | {"containers": [engine]})


def test_a_large_folder_needs_server_side_apply(kubectl):
    manifest = config_map("large", {"house.banwords.txt": "promo\n" * 50_000})
    assert "262144" in kubectl("apply", "-f", "-", stdin=manifest, fails=True)
    kubectl("apply", "--server-side", "-f", "-", stdin=manifest)


def test_a_folder_past_one_mebibyte_or_with_an_accented_name_is_refused(kubectl):
    for data, cause in [({"a.banwords.txt": "promo\n" * 180_000}, "1048576"), ({"é.banwords.txt": ""}, "config key")]:
        assert cause in kubectl("apply", "--server-side", "-f", "-", stdin=config_map("bad", data), fails=True)
