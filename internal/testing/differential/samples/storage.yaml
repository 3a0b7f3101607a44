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
edits:
  create:
  - {spec/accessModes/1: ReadWriteOncePod}
  - {spec/resources/requests/storage: 0}
  status:
  - {status: {phase: Bound, accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}}}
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
edits:
  create:
  - {spec/hostPath: {path: /data}}
  - {spec/local: null, spec/hostPath: {path: /data}}
  - {spec/local: null, spec/csi: {driver: csi.example.com}}
  status:
  - {status: {phase: Released, reason: Unclaimed}}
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
object:
  apiVersion: storage.k8s.io/v1
  kind: VolumeAttributesClass
  metadata: {name: gold}
  driverName: csi.example.com
  parameters: {iops: "500"}
---
object:
  apiVersion: v1
  kind: PersistentVolume
  metadata: {name: driven}
  spec:
    accessModes: [ReadWriteOncePod]
    capacity: {storage: 1Gi}
    volumeAttributesClassName: gold
    csi: {driver: csi.example.com, volumeHandle: a, controllerPublishSecretRef: {name: a, namespace: a}, nodeExpandSecretRef: {name: a, namespace: a}}
edits:
  create:
  - {spec/csi: null, spec/volumeAttributesClassName: null, spec/awsElasticBlockStore: {volumeID: a}}
  - {spec/csi: null, spec/volumeAttributesClassName: null, spec/azureDisk: {diskName: a, diskURI: /subscriptions/a, kind: Managed}}
  - {spec/csi: null, spec/volumeAttributesClassName: null, spec/azureFile: {secretName: a, shareName: a, secretNamespace: a}}
  - {spec/csi: null, spec/volumeAttributesClassName: null, spec/cephfs: {monitors: [a], secretRef: {name: a, namespace: a}}}
  - {spec/csi: null, spec/volumeAttributesClassName: null, spec/cinder: {volumeID: a, secretRef: {name: a, namespace: a}}}
  - {spec/csi: null, spec/volumeAttributesClassName: null, spec/fc: {wwids: [a]}}
  - {spec/csi: null, spec/volumeAttributesClassName: null, spec/flexVolume: {driver: example.com/a, options: {a: b}}}
  - {spec/csi: null, spec/volumeAttributesClassName: null, spec/flocker: {datasetUUID: a}}
  - {spec/csi: null, spec/volumeAttributesClassName: null, spec/gcePersistentDisk: {pdName: a}}
  - {spec/csi: null, spec/volumeAttributesClassName: null, spec/glusterfs: {endpoints: a, path: a, endpointsNamespace: a}}
  - {spec/csi: null, spec/volumeAttributesClassName: null, spec/hostPath: {path: /}, spec/persistentVolumeReclaimPolicy: Recycle}
  - {spec/csi: null, spec/volumeAttributesClassName: null, spec/iscsi: {targetPortal: a, iqn: "iqn.2001-04.com.example:disk", lun: 1, initiatorName: "iqn.2001-04.com.example:a", secretRef: {name: a}}}
  - {spec/csi: null, spec/volumeAttributesClassName: null, spec/nfs: {server: a, path: /a}}
  - {spec/csi: null, spec/volumeAttributesClassName: null, spec/photonPersistentDisk: {pdID: a}}
  - {spec/csi: null, spec/volumeAttributesClassName: null, spec/portworxVolume: {volumeID: a}}
  - {spec/csi: null, spec/volumeAttributesClassName: null, spec/quobyte: {registry: "a:1", volume: a}}
  - {spec/csi: null, spec/volumeAttributesClassName: null, spec/rbd: {monitors: [a], image: a}}
  - {spec/csi: null, spec/volumeAttributesClassName: null, spec/scaleIO: {gateway: a, system: a, volumeName: a, secretRef: {name: a}}}
  - {spec/csi: null, spec/volumeAttributesClassName: null, spec/storageos: {volumeName: a, secretRef: {name: a, namespace: a}}}
  - {spec/csi: null, spec/volumeAttributesClassName: null, spec/vsphereVolume: {volumePath: a}}
---
object:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: bound}
  spec:
    accessModes: [ReadWriteMany]
    resources: {requests: {storage: 2Gi}}
    volumeAttributesClassName: gold
    dataSourceRef: {apiGroup: example.com, kind: Backup, name: seed}
status:
  phase: Bound
  capacity: {storage: 1Gi}
  allocatedResources: {storage: 2Gi}
  allocatedResourceStatuses: {storage: NodeResizePending}
  currentVolumeAttributesClassName: gold
---
object:
  apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata: {name: zoned}
  provisioner: example.com/disks
  mountOptions: [ro]
  allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [a, b]}]}]
---
object:
  apiVersion: storage.k8s.io/v1
  kind: CSIDriver
  metadata: {name: csi.example.com}
  spec: {volumeLifecycleModes: [Persistent], fsGroupPolicy: File, nodeAllocatableUpdatePeriodSeconds: 10, tokenRequests: [{audience: a, expirationSeconds: 600}]}
---
object:
  apiVersion: storage.k8s.io/v1
  kind: CSINode
  metadata: {name: worker}
  spec: {drivers: [{name: csi.example.com, nodeID: a, topologyKeys: [example.com/zone], allocatable: {count: 5}}]}
---
object: {apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, metadata: {name: room}, storageClassName: fast, capacity: 1Gi, nodeTopology: {matchLabels: {zone: a}}}
---
object: {apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: disk}, spec: {attacher: csi.example.com, nodeName: worker, source: {persistentVolumeName: disk}}}
status: {attached: true, attachmentMetadata: {a: b}, attachError: {message: busy, errorCode: 1}}
---
object:
  apiVersion: storage.k8s.io/v1
  kind: VolumeAttachment
  metadata: {name: inline}
  spec: {attacher: csi.example.com, nodeName: worker, source: {inlineVolumeSpec: {accessModes: [ReadWriteOnce], csi: {driver: csi.example.com, volumeHandle: a}}}}
---
object:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: annotated, annotations: {volume.beta.kubernetes.io/storage-class: fast}}
  spec: {accessModes: [ReadOnlyMany], resources: {requests: {storage: 1Gi}}}
edits:
  update:
  - {spec/storageClassName: fast}
  - {spec/storageClassName: fast, metadata/annotations: null}
---
object:
  apiVersion: v1
  kind: PersistentVolume
  metadata: {name: zoned}
  spec:
    accessModes: [ReadWriteMany]
    capacity: {storage: 1Gi}
    iscsi: {targetPortal: a, iqn: "iqn.2001-04.com.example:disk", lun: 1, initiatorName: "iqn.2001-04.com.example:a", chapAuthDiscovery: true, secretRef: {name: a}}
    nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: failure-domain.beta.kubernetes.io/zone, operator: In, values: [a]}]}]}}
status: {phase: Bound, lastPhaseTransitionTime: "2020-01-01T00:00:00Z"}
edits:
  update:
  - {spec/nodeAffinity/required/nodeSelectorTerms/0/matchExpressions/0/key: topology.kubernetes.io/zone}
