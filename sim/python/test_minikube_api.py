"""Uses the plugin, as installed, with the official Kubernetes client."""

import pytest
from kubernetes import client, config

from minikube_api import Cluster

pytest_plugins = ["pytester"]

NOTE = {"metadata": {"name": "note"}}


def core(cluster: Cluster) -> client.CoreV1Api:
    return client.CoreV1Api(config.new_client_from_config(cluster.kubeconfig))


@pytest.mark.parametrize("attempt", [1, 2])
def test_each_test_has_a_cluster_of_its_own(cluster: Cluster, attempt: int) -> None:
    assert core(cluster).create_namespaced_config_map("default", NOTE).metadata.uid


@pytest.mark.cluster("--members=1", "--nodes=2")
def test_a_deployment_runs_on_the_nodes_that_were_asked_for(cluster: Cluster, request: pytest.FixtureRequest) -> None:
    cluster.load(request.path.parent / "../simtest/testdata/web.yaml")
    cluster.settle()
    pods = core(cluster).list_namespaced_pod("default").items
    assert [pod.status.phase for pod in pods] == ["Running"] * 3
    assert {pod.spec.node_name for pod in pods} == {"node-1", "node-2"}


def test_a_write_happens_though_its_reply_is_lost(cluster: Cluster) -> None:
    cluster.inject(verb="create", resource="configmaps", user="admin", after_commit=True, times=1)
    with pytest.raises(client.ApiException) as lost:
        core(cluster).create_namespaced_config_map("default", NOTE)
    assert lost.value.status == 504
    assert core(cluster).read_namespaced_config_map("note", "default").metadata.name == "note"
    with pytest.raises(RuntimeError, match='unknown field "resorce"'):
        cluster.inject(resorce="pods", status=500)


def test_failures_are_explained(pytester: pytest.Pytester) -> None:
    pytester.makepyfile("""
        import pytest

        def test_refused(cluster):
            cluster.call("apply", "{apiVersion: v1, kind: ConfigMap, metadata: {name: Not_A_Name}}")

        def test_unfired(cluster):
            cluster.inject(resource="widgets", status=500)

        @pytest.mark.cluster("--members=2")
        def test_bad_flag(cluster):
            pass
    """)
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(failed=2, errors=1)
    result.stdout.fnmatch_lines_random(["Refused writes:", "*create configmaps*422*", "*never fired*resource=widgets", "error: *members*"])
