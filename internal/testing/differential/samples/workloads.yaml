object:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 3
    minReadySeconds: 5
    revisionHistoryLimit: 2
    progressDeadlineSeconds: 60
    strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 10%}}
    selector: {matchLabels: {app: web}, matchExpressions: [{key: tier, operator: NotIn, values: [db]}]}
    template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: nginx}]}}
edits:
  create:
  - {spec/replicas: "3"}
  - {spec/selector: {}}
  - {spec/strategy/type: Recreate}
  - {spec/strategy/rollingUpdate: {maxSurge: 0, maxUnavailable: 0}}
  - {spec/strategy/rollingUpdate/maxUnavailable: 101%}
  - {spec/template/spec/restartPolicy: Never}
  - {spec/template/spec/activeDeadlineSeconds: 5}
  - {spec/template/spec/containers/0/resources: {limits: {cpu: 1}}}
  update:
  - {spec/paused: true}
  - {spec/strategy/type: Recreate}
  - {spec/selector/matchLabels/app: shop, spec/template/metadata/labels/app: shop}
  - {status/replicas: 5}
  status:
  - {spec/replicas: 9, metadata/labels/new: x, metadata/annotations/new: x}
  - {status: {replicas: 3, readyReplicas: 2, updatedReplicas: 1, availableReplicas: 2}}
  - {status: {replicas: 1, readyReplicas: 2, availableReplicas: 3}}
actions:
  scale: {apiVersion: autoscaling/v1, kind: Scale, metadata: {name: web}, spec: {replicas: 4}}
---
object:
  apiVersion: apps/v1
  kind: ReplicaSet
  metadata: {name: web}
  spec:
    replicas: 2
    minReadySeconds: 1
    selector: {matchLabels: {app: web}}
    template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: nginx}]}}
edits:
  status:
  - {status: {replicas: 2, readyReplicas: 1}}
  - {status: {replicas: -1}}
actions:
  scale: {apiVersion: autoscaling/v1, kind: Scale, metadata: {name: web}, spec: {replicas: 4}}
---
object:
  apiVersion: v1
  kind: ReplicationController
  metadata: {name: web}
  spec:
    replicas: 2
    selector: {app: web}
    template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: nginx}]}}
actions:
  scale: {apiVersion: autoscaling/v1, kind: Scale, metadata: {name: web}, spec: {replicas: 4}}
---
object:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db}
  spec:
    replicas: 2
    serviceName: db
    podManagementPolicy: Parallel
    minReadySeconds: 1
    revisionHistoryLimit: 3
    ordinals: {start: 1}
    updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
    persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}
    selector: {matchLabels: {app: db}}
    template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: postgres, volumeMounts: [{name: data, mountPath: /data}]}]}}
    volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}}}]
edits:
  create:
  - {spec/updateStrategy/type: OnDelete}
  - {spec/template/spec/restartPolicy: Never}
  status:
  - {status: {replicas: 2, readyReplicas: 1}}
actions:
  scale: {apiVersion: autoscaling/v1, kind: Scale, metadata: {name: db}, spec: {replicas: 4}}
---
object:
  apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: agent}
  spec:
    minReadySeconds: 1
    revisionHistoryLimit: 3
    updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 2, maxSurge: 0}}
    selector: {matchLabels: {app: agent}}
    template: {metadata: {labels: {app: agent}}, spec: {nodeSelector: {disk: ssd}, containers: [{name: agent, image: agent}]}}
edits:
  create:
  - {spec/updateStrategy/rollingUpdate/maxUnavailable: 0}
  - {spec/updateStrategy: {type: OnDelete}}
  - {spec/selector: {}}
  status:
  - {status: {desiredNumberScheduled: 3, currentNumberScheduled: 2, numberReady: 1}}
---
object:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: once}
  spec:
    template: {spec: {restartPolicy: Never, containers: [{name: work, image: busybox}]}}
edits:
  create:
  - {spec/template/spec/restartPolicy: Always}
  - {spec/parallelism: 3}
  - {spec/selector: {matchLabels: {app: a}}, spec/template/metadata/labels: {app: a}}
  - {spec/manualSelector: true}
  - {spec/manualSelector: true, spec/selector: {matchLabels: {app: a}}, spec/template/metadata/labels: {app: a}}
  - {spec/backoffLimitPerIndex: 1}
  - {metadata/name: a123456789b123456789c123456789d123456789e123456789f123456789g123456789}
  update:
  - {spec/completions: 2}
  - {spec/suspend: true}
  status:
  - {status: {active: 1, startTime: "2025-01-01T00:00:00Z"}}
  - {status: {startTime: "2025-01-01T00:00:00Z", conditions: [{type: Complete, status: "True"}]}}
  - {status: {succeeded: 1, startTime: "2025-01-01T00:00:00Z", completionTime: "2025-01-01T00:01:00Z", conditions: [{type: SuccessCriteriaMet, status: "True"}, {type: Complete, status: "True"}]}}
---
object:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: indexed}
  spec:
    completionMode: Indexed
    completions: 4
    parallelism: 2
    backoffLimitPerIndex: 1
    maxFailedIndexes: 2
    activeDeadlineSeconds: 60
    ttlSecondsAfterFinished: 60
    suspend: true
    podReplacementPolicy: Failed
    successPolicy: {rules: [{succeededIndexes: 0-2, succeededCount: 2}]}
    podFailurePolicy: {rules: [{action: FailIndex, onExitCodes: {containerName: work, operator: In, values: [42]}}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}
    template: {spec: {restartPolicy: Never, nodeSelector: {disk: ssd}, containers: [{name: work, image: busybox}]}}
---
object:
  apiVersion: batch/v1
  kind: CronJob
  metadata: {name: nightly}
  spec:
    schedule: "0 3 * * 1"
    timeZone: Etc/UTC
    concurrencyPolicy: Forbid
    startingDeadlineSeconds: 60
    successfulJobsHistoryLimit: 1
    failedJobsHistoryLimit: 2
    suspend: true
    jobTemplate: {spec: {backoffLimit: 2, template: {spec: {restartPolicy: OnFailure, containers: [{name: work, image: busybox}]}}}}
edits:
  create:
  - {spec/schedule: "0 0 3 * * *"}
  - {spec/schedule: "@hourly"}
  - {spec/schedule: "TZ=UTC 0 3 * * *"}
  - {metadata/name: a123456789b123456789c123456789d123456789e123456789f123456789}
---
object: {apiVersion: v1, kind: PodTemplate, metadata: {name: web}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: nginx}]}}}
---
object: {apiVersion: apps/v1, kind: ControllerRevision, metadata: {name: web}, revision: 1, data: {a: b}}
---
object:
  apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: {name: web}
  spec:
    scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    minReplicas: 2
    maxReplicas: 5
    metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}
    - {type: Pods, pods: {metric: {name: rate}, target: {type: AverageValue, averageValue: 10}}}
    - {type: Object, object: {describedObject: {apiVersion: v1, kind: Service, name: web}, metric: {name: hits}, target: {type: Value, value: 5}}}
    - {type: External, external: {metric: {name: queue}, target: {type: Value, value: 30}}}
    - {type: ContainerResource, containerResource: {name: memory, container: web, target: {type: AverageValue, averageValue: 100}}}
    behavior: {scaleDown: {stabilizationWindowSeconds: 60, selectPolicy: Min, policies: [{type: Pods, value: 1, periodSeconds: 60}]}}
edits:
  create:
  - {spec/minReplicas: 0}
  - {spec/minReplicas: 6}
  status:
  - {status: {currentReplicas: 3, desiredReplicas: 3, currentMetrics: [{type: Resource, resource: {name: cpu, current: {averageUtilization: 40}}}]}}
---
object:
  apiVersion: autoscaling/v1
  kind: HorizontalPodAutoscaler
  metadata: {name: old}
  spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 5, targetCPUUtilizationPercentage: 50}
---
object:
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: web}
  spec: {minAvailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow, selector: {matchLabels: {app: web}}}
edits:
  create:
  - {spec/maxUnavailable: 1}
  - {spec/minAvailable: 150%}
  - {spec/minAvailable: "1"}
---
object:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: finished}
  spec:
    completionMode: Indexed
    completions: 4
    backoffLimitPerIndex: 1
    managedBy: example.com/queue
    template: {metadata: {labels: {app: a}}, spec: {restartPolicy: Never, containers: [{name: work, image: busybox}]}}
status:
  startTime: "2020-01-01T00:00:00Z"
  completionTime: "2020-01-01T00:01:00Z"
  succeeded: 2
  failed: 1
  completedIndexes: "0,2"
  failedIndexes: "1"
  conditions: [{type: SuccessCriteriaMet, status: "True"}, {type: Complete, status: "True"}]
edits:
  create:
  - {spec/completions: 100001}
  - {spec/completions: 100001, spec/maxFailedIndexes: 10001, spec/parallelism: 10001}
  update:
  - {spec/completions: 2, spec/parallelism: 2}
  status:
  - {status/conditions/0/type: FailureTarget, status/conditions/1/type: Failed, status/completionTime: null}
  - {status/conditions/2: {type: FailureTarget, status: "True"}}
---
object:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: failing}
  spec:
    manualSelector: true
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {restartPolicy: OnFailure, containers: [{name: work, image: busybox}]}}
status:
  startTime: "2020-01-01T00:00:00Z"
  active: 1
  ready: 1
  succeeded: 1
  uncountedTerminatedPods: {succeeded: [a], failed: [b]}
  conditions: [{type: FailureTarget, status: "True"}]
edits:
  status:
  - {status/conditions/1: {type: Failed, status: "True"}}
  - {status/conditions/1: {type: SuccessCriteriaMet, status: "True"}}
---
object:
  apiVersion: autoscaling/v1
  kind: HorizontalPodAutoscaler
  metadata:
    name: annotated
    annotations:
      autoscaling.alpha.kubernetes.io/behavior: '{"scaleUp":{"selectPolicy":"Min","policies":[{"type":"Pods","value":1,"periodSeconds":5}]}}'
      autoscaling.alpha.kubernetes.io/metrics: >-
        [{"type":"Pods","pods":{"metricName":"a","targetAverageValue":"1"}},
        {"type":"Object","object":{"target":{"kind":"Service","name":"a"},"metricName":"a","targetValue":"1"}},
        {"type":"External","external":{"metricName":"a","targetAverageValue":"1"}},
        {"type":"Resource","resource":{"name":"memory","targetAverageUtilization":5}},
        {"type":"ContainerResource","containerResource":{"name":"cpu","container":"a","targetAverageValue":"1"}}]
  spec: {scaleTargetRef: {apiVersion: v1, kind: ReplicationController, name: web}, maxReplicas: 5}
edits:
  status:
  - metadata/annotations/autoscaling.alpha.kubernetes.io~conditions: '[{"type":"AbleToScale","status":"True"}]'
    metadata/annotations/autoscaling.alpha.kubernetes.io~current-metrics: >-
      [{"type":"Pods","pods":{"metricName":"a","currentAverageValue":"1"}},
      {"type":"Object","object":{"target":{"kind":"Service","name":"a"},"metricName":"a","currentValue":"1"}},
      {"type":"External","external":{"metricName":"a","currentValue":"1"}},
      {"type":"Resource","resource":{"name":"cpu","currentAverageUtilization":5,"currentAverageValue":"1"}},
      {"type":"ContainerResource","containerResource":{"name":"cpu","container":"a","currentAverageValue":"1"}}]
