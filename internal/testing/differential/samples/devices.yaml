object:
  apiVersion: resource.k8s.io/v1
  kind: DeviceClass
  metadata: {name: gpu}
  spec:
    selectors: [{cel: {expression: device.driver == 'gpu.example.com'}}]
    config: [{opaque: {driver: gpu.example.com, parameters: {a: b}}}]
---
object:
  apiVersion: resource.k8s.io/v1
  kind: ResourceClaim
  metadata: {name: gpu}
  spec:
    devices:
      requests:
      - {name: gpu, exactly: {deviceClassName: gpu, allocationMode: ExactCount, count: 2, selectors: [{cel: {expression: "device.attributes['gpu.example.com'].model == 'a'"}}]}}
      - {name: any, firstAvailable: [{name: large, deviceClassName: gpu}, {name: small, deviceClassName: gpu, allocationMode: All}]}
      constraints: [{requests: [gpu, any/large], matchAttribute: gpu.example.com/model}]
      config: [{requests: [gpu], opaque: {driver: gpu.example.com, parameters: {a: b}}}]
edits:
  status:
  - status:
      allocation:
        devices:
          results: [{request: gpu, driver: gpu.example.com, pool: worker, device: first}]
          config: [{source: FromClass, requests: [gpu], opaque: {driver: gpu.example.com, parameters: {a: b}}}]
        nodeSelector: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [worker]}]}]}
---
object: {apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: allocated}, spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu}}]}}}
status:
  allocation: {devices: {results: [{request: gpu, driver: gpu.example.com, pool: worker, device: first}]}}
  reservedFor: [{resource: pods, name: web, uid: a1}]
  devices:
  - driver: gpu.example.com
    pool: worker
    device: first
    data: {a: b}
    conditions: [{type: Ready, status: "True", reason: Set, message: set, lastTransitionTime: "2020-01-01T00:00:00Z"}]
    networkData: {interfaceName: eth1, hardwareAddress: "02:00:00:00:00:01", ips: [10.1.0.5/24]}
---
object:
  apiVersion: resource.k8s.io/v1
  kind: ResourceClaimTemplate
  metadata: {name: gpu}
  spec: {metadata: {labels: {app: web}}, spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu}}]}}}
---
object:
  apiVersion: resource.k8s.io/v1
  kind: ResourceSlice
  metadata: {name: gpus}
  spec:
    driver: gpu.example.com
    nodeName: worker
    pool: {name: worker, generation: 1, resourceSliceCount: 1}
    devices:
    - name: first
      attributes: {model: {string: a}, example.com/cores: {int: 8}, driver: {version: 1.2.3}, shared: {bool: true}}
      capacity: {memory: {value: 1Gi}}
edits:
  create:
  - {spec/nodeName: null, spec/allNodes: true}
  - {spec/nodeName: null, spec/nodeSelector: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a]}]}]}}
