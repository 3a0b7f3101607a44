"""A pytest plugin whose fixture, cluster, gives each test a Kubernetes cluster of its own."""

import json
import os
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Generator, Iterator
from typing import Any

import pytest

_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Cluster:
    """A running control plane. kubeconfig is the path of the administrator's kubeconfig."""

    def __init__(self, ready: dict[str, Any]) -> None:
        self.kubeconfig: str = ready["kubeconfig"]
        self._ready = ready

    def call(self, action: str, argument: Any = None) -> Any:
        """Run any action of the control API, and return its answer."""
        headers = {"Authorization": "Bearer " + self._ready["token"]}
        request = urllib.request.Request(self._ready["control"] + action, json.dumps(argument).encode(), headers)
        try:
            with _direct.open(request) as response:
                return json.load(response)
        except urllib.error.HTTPError as refusal:
            with refusal:
                raise RuntimeError(refusal.read().decode().strip()) from None

    def load(self, *paths: "str | os.PathLike[str]") -> None:
        """Apply files, folders and kustomizations."""
        self.call("load", [os.path.abspath(path) for path in paths])

    def inject(self, **fault: Any) -> int:
        """Start a fault, and return its number. The test fails if it never fires."""
        return self.call("fault/add", {key.replace("_", ""): value for key, value in fault.items()})

    def settle(self, quiet: str = "0s", timeout: str = "30s") -> None:
        """Wait for the built-in controllers, and then for that much silence from all others."""
        self.call("settle", {"quiet": quiet, "timeout": timeout})


@pytest.fixture
def cluster(request: pytest.FixtureRequest) -> Iterator[Cluster]:
    """A cluster that ends with the test. @pytest.mark.cluster("--members=1") gives it flags."""
    program = os.environ.get("MINIKUBE_API_PROGRAM") or "minikube-api"
    marker = request.node.get_closest_marker("cluster")
    command = [program, "serve", *(marker.args if marker else ())]
    try:
        child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    except OSError as error:
        pytest.fail(f"put minikube-api on PATH, or name it in MINIKUBE_API_PROGRAM: {error}", pytrace=False)
    with child:  # Leaving it closes the child's input, as the death of this process would.
        if line := child.stdout.readline():
            yield Cluster(json.loads(line))
    if child.returncode != 0 or not line:
        pytest.fail(f"{' '.join(command)} ended with status {child.returncode}: see its stderr", pytrace=False)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "cluster(*flags): the flags of this test's minikube-api cluster")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    """Fail a test for the problems that its cluster saw, and add the cluster's report to any failure."""
    used = getattr(item, "funcargs", {}).get("cluster")
    if not isinstance(used, Cluster):
        return (yield)
    try:
        yield
        if problems := used.call("problems"):
            pytest.fail("\n".join(problems), pytrace=False)
    except (Exception, pytest.fail.Exception):
        item.add_report_section("call", "cluster", "\n".join([*used.call("problems"), used.call("report")]))
        if seconds := int(os.environ.get("MINIKUBE_API_INSPECT") or 0):
            with item.config.pluginmanager.getplugin("capturemanager").global_and_fixture_disabled():
                print(f"\n{item.name} failed. Its cluster stays for {seconds} s:\n  export KUBECONFIG='{used.kubeconfig}'")
            time.sleep(seconds)
        raise
