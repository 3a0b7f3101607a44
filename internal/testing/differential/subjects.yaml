# What sequences are about. A subject has a form for each version in which it is served. A form has a valid object,
# and for some paths either the values to choose from, or the items of which to make a list. The pools are small,
# so that managers often meet. Paths under status are written mostly through that subresource.
metadata: &metadata
  metadata/labels/watched: {values: ["yes", "yes", "no"]}
  metadata/labels/tier: {values: [a, b]}
  metadata/annotations: {values: [{}, {note: a}, {note: b, other: c}]}
  metadata/finalizers: {items: [example.com/a, example.com/b, orphan, foregroundDeletion]}
  metadata/ownerReferences:
    items:
      - {apiVersion: v1, kind: ConfigMap, name: first, uid: "1", controller: true}
      - {apiVersion: v1, kind: ConfigMap, name: renamed, uid: "1"}
      - {apiVersion: v1, kind: Secret, name: second, uid: "2", blockOwnerDeletion: true}
      - {apiVersion: apps/v1, kind: Deployment, name: third, uid: "3", controller: true}

conditions: &conditions
  items:
    - {type: Ready, status: "True", reason: Up, message: "", lastTransitionTime: "2020-01-01T00:00:00Z"}
    - {type: Ready, status: "False", reason: Down, message: down, lastTransitionTime: "2020-01-02T00:00:00Z"}
    - {type: Other, status: Unknown, reason: New, message: "", lastTransitionTime: "2020-01-01T00:00:00Z"}

containers: &containers
  items:
    - {name: web, image: "web:1"}
    - {name: web, image: "web:2", args: [a, b], ports: [{containerPort: 80}, {containerPort: 80, protocol: UDP}]}
    - {name: web, image: "web:1", env: [{name: A, value: "1"}, {name: B}], resources: {limits: {cpu: 1000m}}}
    - {name: log, image: log, env: [{name: A, value: "2"}], ports: [{containerPort: 81, name: log}]}

template: &template {metadata: {labels: {app: a}}, spec: {containers: [{name: web, image: "web:1"}]}}

widget: &widget
  <<: *metadata
  spec/replicas: {values: [0, 1, 2, 11]}
  spec/colour: {values: [red, blue]}
  spec/fixed: {values: [a, a, b]}
  spec/nullable: {values: [a, b]}
  spec/unknown: {values: [1]}
  spec/keyed: {items: [{name: a}, {name: a, value: 1}, {name: a, protocol: UDP, value: 2}, {name: b, value: 3, tags: [p, q]}]}
  spec/set: {items: [a, b, c]}
  spec/atomicList: {items: [1, 2]}
  spec/atomicMap: {values: [{}, {a: "1"}, {a: "2", b: "2"}]}
  spec/map: {values: [{}, {a: {size: 1}}, {a: {}, b: {size: 2}}]}
  spec/free: {values: [{}, {a: 1}, {a: {b: [1]}}, {a: [{c: 1}], d: 1.5}]}
  spec/embedded: {values: [{apiVersion: v1, kind: Pod, metadata: {name: a}}, {apiVersion: v1, kind: Pod, metadata: {labels: {a: b}}, spec: {c: 1}}]}
  status/replicas: {values: [0, 3]}
  status/conditions: *conditions

widgetSpec: &widgetSpec
  replicas: {type: integer, maximum: 10}
  colour: {type: string, default: red}
  fixed: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}
  nullable: {type: string, nullable: true}
  keyed:
    type: array
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [name, protocol]
    items:
      type: object
      required: [name]
      properties:
        name: {type: string}
        protocol: {type: string, default: TCP}
        value: {type: integer}
        tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
  set: {type: array, x-kubernetes-list-type: set, items: {type: string}}
  atomicList: {type: array, items: {type: integer}}
  atomicMap: {type: object, x-kubernetes-map-type: atomic, additionalProperties: {type: string}}
  map: {type: object, additionalProperties: {type: object, properties: {size: {type: integer, default: 5}}}}
  free: {type: object, x-kubernetes-preserve-unknown-fields: true}
  embedded: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}

widgetStatus: &widgetStatus
  type: object
  properties:
    replicas: {type: integer}
    conditions:
      type: array
      x-kubernetes-list-type: map
      x-kubernetes-list-map-keys: [type]
      items: {type: object, required: [type], properties: {type: {type: string}, status: {type: string}, reason: {type: string}, message: {type: string}, lastTransitionTime: {type: string}}}

widgetVersion: &widgetVersion
  served: true
  storage: false
  subresources: {status: {}, scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}}
  schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: *widgetSpec}, status: *widgetStatus}}}

subjects:
  - forms:
      - collection: /api/v1/namespaces/default/configmaps
        object: {apiVersion: v1, kind: ConfigMap}
        fields:
          <<: *metadata
          data: {values: [{}, {a: "1"}, {a: "2", b: "2"}]}
          data/c: {values: ["", "3"]}
          binaryData/a: {values: [AA==]}
          immutable: {values: [false, false, true]}

  - forms:
      - collection: /api/v1/namespaces/default/secrets
        object: {apiVersion: v1, kind: Secret}
        fields:
          <<: *metadata
          data: {values: [{}, {a: MQ==}, {a: Mg==, b: ""}]}
          stringData: {values: [{a: "1"}, {c: "3"}]}
          type: {values: [Opaque, example.com/other]}

  - subresources: [status, scale]
    forms:
      - collection: /apis/apps/v1/namespaces/default/deployments
        object: {apiVersion: apps/v1, kind: Deployment, spec: {selector: {matchLabels: {app: a}}, template: *template}}
        fields: &workload
          <<: *metadata
          spec/replicas: {values: [0, 1, 3]}
          spec/minReadySeconds: {values: [0, 5]}
          spec/strategy: {values: [{}, {type: Recreate}, {type: RollingUpdate, rollingUpdate: {maxSurge: 2}}]}
          spec/template/spec/containers: *containers
          spec/template/spec/volumes: {items: [{name: a, emptyDir: {}}, {name: a, configMap: {name: a}}, {name: b}]}
          spec/template/spec/nodeSelector: {values: [{a: "1"}, {b: "2"}]}
          status/replicas: {values: [0, 3]}
          status/conditions: *conditions

  - subresources: [status, scale]
    forms:
      - collection: /apis/apps/v1/namespaces/default/statefulsets
        object: {apiVersion: apps/v1, kind: StatefulSet, spec: {selector: {matchLabels: {app: a}}, template: *template}}
        fields:
          <<: *workload
          spec/updateStrategy: {values: [{}, {type: OnDelete}, {rollingUpdate: {partition: 1}}]}
          spec/volumeClaimTemplates: {items: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}

  - subresources: [status, scale]
    forms:
      - collection: /api/v1/namespaces/default/replicationcontrollers
        object: {apiVersion: v1, kind: ReplicationController, spec: {template: *template}}
        fields: *workload

  - subresources: [status]
    forms:
      - collection: /apis/batch/v1/namespaces/default/jobs
        object: {apiVersion: batch/v1, kind: Job, spec: {template: {spec: {restartPolicy: Never, containers: [{name: web, image: "web:1"}]}}}}
        fields:
          <<: *metadata
          spec/parallelism: {values: [0, 2]}
          spec/suspend: {values: [false, true]}
          spec/template/spec/nodeSelector: {values: [{a: "1"}]}
          status/active: {values: [0, 1]}

  - subresources: [status, ephemeralcontainers, resize]
    actions:
      binding: {apiVersion: v1, kind: Binding, target: {name: node}}
      eviction: {apiVersion: policy/v1, kind: Eviction}
    forms:
      - collection: /api/v1/namespaces/default/pods
        object: {apiVersion: v1, kind: Pod, spec: {containers: [{name: web, image: "web:1"}]}}
        fields:
          <<: *metadata
          spec/nodeName: {values: [node]}
          spec/containers: *containers
          spec/activeDeadlineSeconds: {values: [10, 20]}
          spec/ephemeralContainers: {items: [{name: debug, image: debug}]}
          spec/schedulingGates: {items: [{name: a}, {name: b}]}
          status/phase: {values: [Running, Succeeded]}
          status/podIPs: {items: [{ip: 10.1.0.1}]}
          status/conditions: *conditions

  - subresources: [status]
    forms:
      - collection: /api/v1/namespaces/default/services
        object: {apiVersion: v1, kind: Service, spec: {ports: [{name: a, port: 80}]}}
        fields:
          <<: *metadata
          spec/type: {values: [ClusterIP, NodePort, LoadBalancer]}
          spec/selector: {values: [{a: "1"}, {b: "2"}]}
          spec/sessionAffinity: {values: [None, ClientIP]}
          spec/externalTrafficPolicy: {values: [Local]}
          spec/ports: {items: [{name: a, port: 80, targetPort: web}, {name: b, port: 80, protocol: UDP}, {name: c, port: 81}]}
          status/loadBalancer: {values: [{}, {ingress: [{ip: 192.0.2.1}]}]}
          status/conditions: *conditions

  - subresources: [status, finalize]
    forms:
      - collection: /api/v1/namespaces
        object: {apiVersion: v1, kind: Namespace}
        fields:
          <<: *metadata
          spec/finalizers: {items: [kubernetes, example.com/a]}
          status/phase: {values: [Active, Terminating]}
          status/conditions: *conditions

  - subresources: [status]
    forms:
      - collection: /api/v1/nodes
        object: {apiVersion: v1, kind: Node}
        fields:
          <<: *metadata
          spec/unschedulable: {values: [false, true]}
          spec/taints: {items: [{key: a, effect: NoSchedule}, {key: b, value: c, effect: NoExecute}]}
          status/capacity: {values: [{cpu: "1"}, {cpu: 2000m, memory: 1Gi}]}
          status/addresses: {items: [{type: InternalIP, address: 192.0.2.1}, {type: InternalIP, address: 192.0.2.2}, {type: Hostname, address: a}]}
          status/conditions: *conditions

  - subresources: [status]
    forms:
      - collection: /api/v1/namespaces/default/persistentvolumeclaims
        object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
        fields:
          <<: *metadata
          spec/volumeName: {values: [a, b]}
          spec/resources/requests/storage: {values: [1024Mi, 2Gi]}
          status/phase: {values: [Pending, Bound]}

  - subresources: [status]
    forms:
      - collection: /apis/policy/v1/namespaces/default/poddisruptionbudgets
        object: {apiVersion: policy/v1, kind: PodDisruptionBudget}
        fields:
          <<: *metadata
          spec/minAvailable: {values: [1, 50%]}
          spec/selector: {values: [{matchLabels: {a: "1"}}, {matchLabels: {b: "2"}}]}
          status/expectedPods: {values: [0, 1]}
          status/conditions: *conditions

  - forms:
      - collection: /apis/rbac.authorization.k8s.io/v1/clusterroles
        object: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole}
        fields:
          <<: *metadata
          rules: {items: [{apiGroups: [""], resources: [pods], verbs: [get]}, {nonResourceURLs: [/a], verbs: [get]}]}

  - forms:
      - collection: /apis/coordination.k8s.io/v1/namespaces/default/leases
        object: {apiVersion: coordination.k8s.io/v1, kind: Lease}
        fields:
          <<: *metadata
          spec/holderIdentity: {values: ["", a]}
          spec/renewTime: {values: ["2020-01-01T00:00:00.000001Z", "2020-01-01T01:00:00.000001+01:00"]}

  - subresources: [status]
    forms:
      - collection: /apis/autoscaling/v2/namespaces/default/horizontalpodautoscalers
        object: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, spec: &autoscaled {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 5}}
        fields:
          <<: *metadata
          spec/minReplicas: {values: [1, 2]}
          spec/metrics:
            items:
              - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}
              - {type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1Gi}}}
          status/currentReplicas: {values: [0, 1]}
      - collection: /apis/autoscaling/v1/namespaces/default/horizontalpodautoscalers
        object: {apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, spec: *autoscaled}
        fields:
          <<: *metadata
          spec/minReplicas: {values: [1, 2]}
          spec/targetCPUUtilizationPercentage: {values: [50, 60]}
          status/currentReplicas: {values: [0, 1]}

  - forms:
      - collection: /api/v1/namespaces/default/events
        object: {apiVersion: v1, kind: Event, involvedObject: &regarding {kind: Pod, namespace: default, name: a}, <<: &event {eventTime: "2020-01-01T00:00:00.000000Z", action: Run, reason: Up, type: Normal, reportingInstance: a}, reportingComponent: a}
        fields:
          <<: *metadata
          message: {values: [a, b]}
          series: &series {values: [{count: 2, lastObservedTime: "2020-01-01T00:00:01.000000Z"}, {count: 3, lastObservedTime: "2020-01-01T00:00:02.000000Z"}]}
      - collection: /apis/events.k8s.io/v1/namespaces/default/events
        object: {apiVersion: events.k8s.io/v1, kind: Event, regarding: *regarding, <<: *event, reportingController: a}
        fields: {<<: *metadata, note: {values: [a, b]}, series: *series}

  - forms:
      - collection: /api/v1/namespaces/default/serviceaccounts
        object: {apiVersion: v1, kind: ServiceAccount}
        fields:
          <<: *metadata
          secrets: {items: [{name: a}, {name: b, namespace: other}]}
          imagePullSecrets: {items: [{name: a}, {name: b}]}

  - forms:
      - collection: /apis/rbac.authorization.k8s.io/v1/namespaces/default/rolebindings
        object: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: {kind: ClusterRole, name: view}}
        fields:
          <<: *metadata
          roleRef/name: {values: [view, edit]}
          subjects: {items: [{kind: User, name: a}, {kind: ServiceAccount, name: b}]}

  - subresources: [status]
    forms:
      - collection: /apis/networking.k8s.io/v1/namespaces/default/ingresses
        object: {apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}}
        fields:
          <<: *metadata
          spec/defaultBackend/service/port: {values: [{name: web}, {number: 81}]}
          spec/rules: {items: [{host: a.example.com}, {host: b.example.com}]}
          status/loadBalancer: {values: [{}, {ingress: [{ip: 192.0.2.1}]}]}

  - subresources: [status]
    forms:
      - collection: /apis/apps/v1/namespaces/default/daemonsets
        object: {apiVersion: apps/v1, kind: DaemonSet, spec: {selector: {matchLabels: {app: a}}, template: *template}}
        fields:
          <<: *metadata
          spec/template/spec/containers: *containers
          spec/updateStrategy: {values: [{}, {type: OnDelete}]}
          status/numberReady: {values: [0, 1]}

  - subresources: [status]
    forms:
      - collection: /api/v1/persistentvolumes
        object: {apiVersion: v1, kind: PersistentVolume, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /a}}}
        fields:
          <<: *metadata
          spec/claimRef: {values: [{namespace: default, name: a}, {namespace: default, name: b, uid: "1"}]}
          spec/persistentVolumeReclaimPolicy: {values: [Retain, Delete]}
          status/phase: {values: [Available, Bound]}

  # Two versions with one schema.
  - subresources: [status, scale]
    definition:
      metadata: {name: widgets.example.com}
      spec:
        group: example.com
        scope: Namespaced
        names: {plural: widgets, kind: Widget}
        versions: [{<<: *widgetVersion, name: v1}, {<<: *widgetVersion, name: v2, storage: true}]
    forms:
      - {collection: /apis/example.com/v1/namespaces/default/widgets, object: {apiVersion: example.com/v1, kind: Widget}, fields: *widget}
      - {collection: /apis/example.com/v2/namespaces/default/widgets, object: {apiVersion: example.com/v2, kind: Widget}, fields: *widget}

  # The stored version has more fields than the other, and only it has subresources.
  - subresources: [status, scale]
    definition:
      metadata: {name: gadgets.example.com}
      spec:
        group: example.com
        scope: Namespaced
        names: {plural: gadgets, kind: Gadget}
        versions:
          - name: v1
            served: true
            storage: false
            schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {replicas: {type: integer}, old: {type: string}}}, status: *widgetStatus}}}
          - {<<: *widgetVersion, name: v2, storage: true}
    forms:
      - {collection: /apis/example.com/v2/namespaces/default/gadgets, object: {apiVersion: example.com/v2, kind: Gadget}, fields: *widget}
      - collection: /apis/example.com/v1/namespaces/default/gadgets
        object: {apiVersion: example.com/v1, kind: Gadget}
        fields: {<<: *metadata, spec/replicas: {values: [1, 2]}, spec/old: {values: [a]}, status/replicas: {values: [1]}}

  # No schema, no subresources and no namespace.
  - definition:
      metadata: {name: blobs.example.com}
      spec:
        group: example.com
        scope: Cluster
        names: {plural: blobs, kind: Blob}
        versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
    forms:
      - {collection: /apis/example.com/v1/blobs, object: {apiVersion: example.com/v1, kind: Blob}, fields: *widget}
