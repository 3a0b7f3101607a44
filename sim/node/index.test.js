// Uses the helper, as installed, with the official Kubernetes client.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";

import { CoreV1Api, KubeConfig } from "@kubernetes/client-node";
import { startCluster } from "minikube-api";

const note = { namespace: "default", body: { metadata: { name: "note" } } };

/** @param {import("minikube-api").Cluster} cluster */
function core(cluster) {
  const config = new KubeConfig();
  config.loadFromFile(cluster.kubeconfig);
  return config.makeApiClient(CoreV1Api);
}

for (const attempt of [1, 2]) {
  test(`test ${attempt} has a cluster of its own`, async (t) => {
    const created = await core(await startCluster(t)).createNamespacedConfigMap(note);
    assert.ok(created.metadata?.uid);
  });
}

test("a Deployment runs on the nodes that were asked for", async (t) => {
  const cluster = await startCluster(t, "--members=1", "--nodes=2");
  await cluster.load("web.yaml");
  await cluster.settle();
  const { items } = await core(cluster).listNamespacedPod({ namespace: "default" });
  assert.deepEqual(items.map((pod) => pod.status?.phase), ["Running", "Running", "Running"]);
  assert.deepEqual(new Set(items.map((pod) => pod.spec?.nodeName)), new Set(["node-1", "node-2"]));
});

test("a write happens though its reply is lost", async (t) => {
  const cluster = await startCluster(t);
  await cluster.inject({ verb: "create", resource: "configmaps", user: "admin", afterCommit: true, times: 1 });
  await assert.rejects(core(cluster).createNamespacedConfigMap(note), { code: 504 });
  assert.ok(await core(cluster).readNamespacedConfigMap({ namespace: "default", name: "note" }));
  await assert.rejects(cluster.inject({ resource: "pods", delay: 2 }), /a duration is text/);
});

test("failures are explained", () => {
  const script = `
    import { test } from "node:test";
    import { startCluster } from "minikube-api";
    test("refused", async (t) => (await startCluster(t)).call("apply", "{apiVersion: v1, kind: ConfigMap, metadata: {name: Not_A_Name}}"));
    test("unfired", async (t) => (await startCluster(t)).inject({ resource: "widgets", status: 500 }));
    test("bad flag", (t) => startCluster(t, "--members=2"));`;
  const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
  const { stdout } = spawnSync(process.execPath, ["--test-reporter=tap", "--input-type=module", "--eval", script], { env, encoding: "utf8" });
  for (const phrase of [/# fail 3/, /Refused writes:\n.*create configmaps.*422/, /never fired.*resource=widgets/, /error: .*members/]) {
    assert.match(stdout, phrase);
  }
});
