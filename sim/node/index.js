// Gives each test of Node's test runner a Kubernetes cluster of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";

/** A running control plane. */
export class Cluster {
  #ready;

  /** @param {{kubeconfig: string, control: string, token: string}} ready */
  constructor(ready) {
    this.#ready = ready;
    /** The path of the administrator's kubeconfig. */
    this.kubeconfig = ready.kubeconfig;
  }

  /**
   * Runs any action of the control API, and returns its answer.
   * @param {string} action
   * @param {unknown} [argument]
   * @returns {Promise<any>}
   */
  async call(action, argument) {
    const headers = { Authorization: `Bearer ${this.#ready.token}` };
    const response = await fetch(this.#ready.control + action, { method: "POST", headers, body: JSON.stringify(argument) });
    if (!response.ok) throw new Error((await response.text()).trim());
    return response.json();
  }

  /**
   * Applies files, folders and kustomizations.
   * @param {...string} paths
   */
  async load(...paths) {
    await this.call("load", paths.map((path) => resolve(path)));
  }

  /**
   * Starts a fault, and returns its number. The test fails if it never fires.
   * @param {Record<string, string | number | boolean>} fault
   * @returns {Promise<number>}
   */
  inject(fault) {
    return this.call("fault/add", fault);
  }

  /**
   * Waits for the built-in controllers, and then for that much silence from all others.
   * @param {{quiet?: string, timeout?: string}} [limits]
   */
  async settle(limits) {
    await this.call("settle", limits);
  }
}

/**
 * Starts a cluster that ends with the test.
 * @param {import("node:test").TestContext} t
 * @param {...string} flags such as "--members=1"
 */
export async function startCluster(t, ...flags) {
  const child = spawn(process.env.MINIKUBE_API_PROGRAM || "minikube-api", ["serve", ...flags]);
  await once(child, "spawn").catch((error) => {
    throw new Error(`put minikube-api on PATH, or name it in MINIKUBE_API_PROGRAM: ${error.message}`);
  });
  const ended = Promise.all([once(child, "close"), text(child.stderr)]);
  const stop = async () => {
    child.stdin.destroy(); // The death of this process would do the same.
    const [[status, signal], complaints] = await ended;
    if (status !== 0) throw new Error(`minikube-api ended with ${signal ?? `status ${status}`}\n${complaints}`);
  };
  for await (const line of createInterface(child.stdout)) {
    const cluster = new Cluster(JSON.parse(line));
    t.after(() => conclude(t, cluster).finally(stop));
    return cluster;
  }
  await stop();
  throw new Error("minikube-api did not say that it was ready");
}

/**
 * Fails a test for the problems that its cluster saw, and adds the cluster's report to any failure.
 * @param {import("node:test").TestContext} t
 * @param {Cluster} cluster
 */
async function conclude(t, cluster) {
  const problems = await cluster.call("problems");
  if (t.passed && problems.length === 0) return;
  for (const line of [...problems, ...(await cluster.call("report")).trimEnd().split("\n")]) t.diagnostic(line);
  const seconds = Number(process.env.MINIKUBE_API_INSPECT);
  if (seconds > 0) {
    console.error(`${t.name} failed. Its cluster stays for ${seconds} s:\n  export KUBECONFIG='${cluster.kubeconfig}'`);
    await setTimeout(seconds * 1000);
  }
  if (problems.length > 0) throw new Error(problems.join("\n"));
}
