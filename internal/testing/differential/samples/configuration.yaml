object: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: fast}, binaryData: {logo: AAAA}}
edits:
  create:
  - {data/port: 80}
  - {data/a b: c}
  - {data/logo: twice}
  - {metadata/name: null}
  - {metadata/namespace: elsewhere}
  - {metadata/labels: {a b: c, d: e f}}
  - {metadata/annotations: {a b: c}}
  - {metadata/finalizers: [example.com/keep, orphan, foregroundDeletion]}
  - {metadata/finalizers: [a b]}
  - {metadata/generation: 5}
  - {metadata/ownerReferences: [{}]}
  - {metadata/ownerReferences: [{apiVersion: v1, kind: Pod, name: a}]}
  - {metadata/ownerReferences: [{apiVersion: v1, kind: Event, name: a, uid: a}]}
  - {metadata/ownerReferences: [{apiVersion: v1, kind: Pod, name: a, uid: a, controller: true}, {apiVersion: v1, kind: Pod, name: b, uid: b, controller: true}]}
  update:
  - {metadata/name: other}
  - {metadata/uid: other}
  - {metadata/finalizers: [plain]}
  - {metadata/generation: 5}
  - {metadata/deletionTimestamp: "2025-01-01T00:00:00Z"}
  - {metadata/ownerReferences: [{apiVersion: v1, kind: Pod, name: a}]}
---
object: {apiVersion: v1, kind: ConfigMap, metadata: {name: sealed}, immutable: true, data: {mode: fast}}
---
object: {apiVersion: v1, kind: Secret, metadata: {name: login}, type: Opaque, immutable: true, data: {user: YWRh}, stringData: {password: example}}
edits:
  create:
  - {type: kubernetes.io/tls}
  - {type: kubernetes.io/basic-auth, stringData: null}
  - {type: kubernetes.io/ssh-auth}
  - {type: kubernetes.io/dockerconfigjson}
  - {type: kubernetes.io/dockerconfigjson, stringData/.dockerconfigjson: nonsense}
  - {type: kubernetes.io/service-account-token}
  - {stringData/a b: c}
---
object: {apiVersion: v1, kind: Namespace, metadata: {name: shop}, spec: {finalizers: [example.com/keep]}}
edits:
  create:
  - {spec/finalizers/0: plain}
  - {metadata/labels: {kubernetes.io/metadata.name: other}}
  finalize:
  - {spec/finalizers: null}
  - {spec/finalizers: [plain]}
  status:
  - {status: {phase: Terminating}}
---
object:
  apiVersion: v1
  kind: Node
  metadata: {name: worker, labels: {node-role.kubernetes.io/worker: ""}}
  spec: {podCIDR: 10.1.0.0/24, providerID: "sim://a", unschedulable: true, taints: [{key: spot, value: "yes", effect: NoSchedule}]}
  status: {capacity: {cpu: 4, pods: 110}}
edits:
  status:
  - status:
      conditions: [{type: Ready, status: "True"}]
      addresses: [{type: InternalIP, address: 192.0.2.1}]
      nodeInfo: {kubeletVersion: v1.34.3, osImage: Linux, kernelVersion: "6.1", containerRuntimeVersion: "sim://1"}
  - {status: {conditions: [{type: Ready, status: Unknown}]}}
---
object:
  apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata: {name: leader}
  spec: {holderIdentity: ada, leaseDurationSeconds: 15, leaseTransitions: 1, renewTime: "2025-01-01T00:00:00.000000Z"}
edits:
  create:
  - {spec/leaseDurationSeconds: 0}
  - {spec/renewTime: "2025-01-01T00:00:00Z"}
  - {spec/strategy: OldestEmulationVersion, spec/preferredHolder: bob}
---
object:
  apiVersion: v1
  kind: ResourceQuota
  metadata: {name: team}
  spec:
    hard: {pods: 10, requests.cpu: 4, limits.memory: 1Gi}
    scopes: [NotTerminating]
    scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}
edits:
  create:
  - {spec: {hard: {deployments: 1}}}
  - {spec: {hard: {count/deployments.apps: 1, services: 1.5}}}
  - {spec/scopes: [BestEffort, NotBestEffort]}
  status:
  - {status: {hard: {pods: 10, limits.memory: 1Gi}, used: {pods: 3}}}
---
object:
  apiVersion: v1
  kind: LimitRange
  metadata: {name: team}
  spec:
    limits:
    - {type: Container, min: {cpu: 1}, defaultRequest: {cpu: 2}, default: {cpu: 3}, max: {cpu: 4}, maxLimitRequestRatio: {cpu: 2}}
    - {type: PersistentVolumeClaim, max: {storage: 1Gi}}
edits:
  create:
  - {spec/limits/0/min/cpu: 5}
  - {spec/limits/0/type: Pod}
  - {spec/limits/0: {type: Container, max: {memory: 1Gi}}}
---
object:
  apiVersion: v1
  kind: Event
  metadata: {name: old, namespace: event-old}
  involvedObject: {kind: Pod, name: web, namespace: event-old}
  reason: Started
  message: It started
  type: Normal
  count: 2
  source: {component: kubelet, host: worker}
---
object:
  apiVersion: events.k8s.io/v1
  kind: Event
  metadata: {name: new, namespace: event-new}
  regarding: {kind: Pod, name: web, namespace: event-new}
  eventTime: "2025-01-01T00:00:00.000000Z"
  series: {count: 2, lastObservedTime: "2025-01-01T00:00:01.000000Z"}
  reason: Started
  action: Start
  note: It started
  type: Normal
  reportingController: example.com/kubelet
  reportingInstance: worker
---
object: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1000, preemptionPolicy: Never}
edits:
  create:
  - {value: 2000000000}
  - {metadata/name: system-mine}
---
object:
  apiVersion: node.k8s.io/v1
  kind: RuntimeClass
  metadata: {name: sandbox}
  handler: runsc
  overhead: {podFixed: {cpu: 1}}
  scheduling: {nodeSelector: {sandbox: "yes"}, tolerations: [{key: sandbox, operator: Exists}]}
---
object: {apiVersion: v1, kind: Secret, metadata: {name: certificate}, type: kubernetes.io/tls, data: {tls.crt: AAAA, tls.key: AAAA}}
edits:
  create:
  - {type: kubernetes.io/dockercfg, data: {.dockercfg: e30=}}
  - {type: kubernetes.io/ssh-auth, data: {ssh-privatekey: AAAA}}
  - {type: kubernetes.io/basic-auth, data: {username: ""}}
---
object: {apiVersion: v1, kind: Node, metadata: {name: fresh}}
status:
  capacity: {cpu: 4, example.com/gpu: 1}
  addresses: [{type: InternalIP, address: 192.0.2.1}, {type: Hostname, address: fresh}]
  config: {active: {configMap: {namespace: a, name: a, uid: a, resourceVersion: "1", kubeletConfigKey: a}}}
  nodeInfo: {swap: {capacity: 1}}
edits:
  update:
  - {spec/podCIDRs: [10.1.0.0/24, "2001:db8::/64"], spec/podCIDR: 10.1.0.0/24}
  - {spec/configSource: {configMap: {namespace: a, name: a, kubeletConfigKey: a}}}
---
object:
  apiVersion: v1
  kind: Event
  metadata: {name: timed, namespace: event-timed}
  involvedObject: {kind: Pod, name: web, namespace: event-timed}
  eventTime: "2020-01-01T00:00:00.000000Z"
  series: {count: 2, lastObservedTime: "2020-01-01T00:00:01.000000Z"}
  reason: Started
  action: Start
  reportingComponent: example.com/kubelet
  reportingInstance: worker
---
object:
  apiVersion: v1
  kind: LimitRange
  metadata: {name: pods}
  spec: {limits: [{type: Pod, min: {memory: 1Mi}, max: {memory: 1Gi}}, {type: Container, max: {example.com/gpu: 2}, defaultRequest: {example.com/gpu: 2}}]}
---
object:
  apiVersion: v1
  kind: ResourceQuota
  metadata: {name: wide}
  spec: {hard: {requests.memory: 1Gi, limits.memory: 2Gi, limits.cpu: 2, count/secrets: 5, requests.example.com/gpu: 1}}
status: {hard: {limits.cpu: 2}, used: {limits.cpu: 1}}
---
object: {apiVersion: v1, kind: Secret, metadata: {name: empty}, immutable: true}
