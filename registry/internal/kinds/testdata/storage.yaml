object:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: data}
  spec:
    accessModes: [ReadWriteOnce]
    resources: {requests: {storage: 1000}}
    storageClassName: fast
    volumeMode: Block
    volumeName: disk
    selector: {matchLabels: {disk: ssd}}
    dataSource: {kind: PersistentVolumeClaim, name: seed}
creates:
- {spec/accessModes/1: ReadWriteOncePod}
- {spec/resources/requests/storage: 0}
statuses:
- {phase: Bound, accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}}
---
object:
  apiVersion: v1
  kind: PersistentVolume
  metadata: {name: disk}
  spec:
    accessModes: [ReadWriteOnce]
    capacity: {storage: 1000}
    persistentVolumeReclaimPolicy: Delete
    storageClassName: fast
    volumeMode: Filesystem
    claimRef: {namespace: shop, name: data}
    local: {path: /mnt/disk}
    nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: Exists}]}]}}
creates:
- {spec/hostPath: {path: /data}}
- {spec/local: null, spec/hostPath: {path: /data}}
- {spec/local: null, spec/csi: {driver: csi.example.com}}
statuses:
- {phase: Released, reason: Unclaimed}
---
object:
  apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata: {name: fast}
  provisioner: example.com/disks
  parameters: {type: ssd}
  reclaimPolicy: Retain
  volumeBindingMode: WaitForFirstConsumer
  allowVolumeExpansion: true
---
# Kubernetes adds this finalizer by itself. We do not, having no controller that would take it away.
object:
  apiVersion: storage.k8s.io/v1
  kind: VolumeAttributesClass
  metadata: {name: gold, finalizers: [kubernetes.io/vac-protection]}
  driverName: csi.example.com
  parameters: {iops: "500"}
---
# Only drivers write the rest, and only their metadata is checked.
unswept: true
object: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: csi.example.com}, spec: {}}
updates:
- {spec/podInfoOnMount: true}
---
unswept: true
object: {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: worker}, spec: {drivers: [{name: csi.example.com, nodeID: a}]}}
---
unswept: true
object: {apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, metadata: {name: room}, storageClassName: fast, capacity: 1Gi}
---
unswept: true
object: {apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: disk}, spec: {attacher: csi.example.com, nodeName: worker, source: {persistentVolumeName: disk}}}
---
unswept: true
object: {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu}, spec: {}}
---
unswept: true
object: {apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: gpu}, spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu}}]}}}
updates:
- {spec/devices/requests/0/name: other}
---
unswept: true
object: {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: gpu}, spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu}}]}}}}
---
unswept: true
object: {apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {name: gpus}, spec: {driver: gpu.example.com, nodeName: worker, pool: {name: worker, generation: 1, resourceSliceCount: 1}}}
