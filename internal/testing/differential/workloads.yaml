# What the runs against the controllers are made of. controllers.go and controller_moves.go explain the fields.
parts:
  template: &template
    metadata: {labels: {app: web}}
    spec: {nodeSelector: {pool: shared}, containers: [{name: main, image: "app:1"}]}
  selector: &selector {matchLabels: {app: web}}
  jobTemplate: &jobTemplate
    spec: {nodeSelector: {pool: shared}, restartPolicy: Never, containers: [{name: main, image: "app:1"}]}
  beside: &beside
  - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}], trafficDistribution: PreferClose}}
  - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: least}, spec: {selector: *selector, minAvailable: 2}}
  moves:
  - &image1 {do: edit, edit: {spec/template/spec/containers/0/image: "app:1"}}
  - &image2 {do: edit, edit: {spec/template/spec/containers/0/image: "app:2"}}
  - &image3 {do: edit, edit: {spec/template/spec/containers/0/image: "app:3"}}
  - &bad1 {do: edit, edit: {spec/template/spec/containers/0/image: "bad:1"}}
  - &bad2 {do: edit, edit: {spec/template/spec/containers/0/image: "bad:2"}}
  - &scale0 {do: edit, edit: {spec/replicas: 0}}
  - &scale1 {do: edit, edit: {spec/replicas: 1}}
  - &scale3 {do: edit, edit: {spec/replicas: 3}}
  - &scale6 {do: edit, edit: {spec/replicas: 6}}
  - &kill {do: delete, of: pods}
  - &unready {do: status, of: pods, edit: {status/conditions/0/status: "False"}}
  - &disown {do: edit, of: pods, edit: {metadata/labels/app: other}}
  - &fail
    do: status
    of: pods
    edit:
      status/phase: Failed
      status/conditions/0/status: "False"
      status/containerStatuses: [{name: main, state: {terminated: {exitCode: 1, finishedAt: "2020-01-01T00:00:00Z"}}}]
  - &fail7
    do: status
    of: pods
    edit:
      status/phase: Failed
      status/conditions/0/status: "False"
      status/containerStatuses: [{name: main, state: {terminated: {exitCode: 7, finishedAt: "2020-01-01T00:00:00Z"}}}]
  - &succeed {do: status, of: pods, edit: {status/phase: Succeeded, status/conditions/0/status: "False"}}
  - &suspend {do: edit, edit: {spec/suspend: true}}
  - &resume {do: edit, edit: {spec/suspend: false}}
  - &cordon {do: edit, of: nodes, edit: {spec/unschedulable: true}}
  - &taint {do: edit, of: nodes, edit: {spec/taints: [{key: t, effect: NoSchedule}]}}
  - &evict {do: edit, of: nodes, edit: {spec/taints: [{key: t, effect: NoExecute}]}}
  - &restore {do: edit, of: nodes, edit: {spec/taints: null, spec/unschedulable: null}}
  failurePolicies:
  - &failJob {spec/podFailurePolicy/rules: [{action: FailJob, onExitCodes: {operator: In, values: [7]}}]}
  - &ignore {spec/podFailurePolicy/rules: [{action: Ignore, onExitCodes: {operator: NotIn, values: [1]}}]}

workloads:
- object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 4, selector: *selector, template: *template}}
  beside: *beside
  variants:
  - - {spec/strategy/type: Recreate}
    - {spec/strategy/rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
    - {spec/strategy/rollingUpdate: {maxSurge: 2, maxUnavailable: 0}}
    - {spec/strategy/rollingUpdate: {maxSurge: 50%, maxUnavailable: 50%}}
  - [{spec/revisionHistoryLimit: 0}, {spec/revisionHistoryLimit: 1}]
  moves: [*image1, *image2, *image3, *bad1, *bad1, *bad2, *scale0, *scale1, *scale3, *scale6, *kill, *unready, *fail, *disown,
    {do: edit, edit: {spec/paused: true}}, {do: edit, edit: {spec/paused: false}}, {do: edit, edit: {spec/minReadySeconds: 500}},
    {do: edit, edit: {metadata/annotations/kubernetes.io~change-cause: why}},
    {do: delete, of: replicasets},
    {do: delete}, {do: delete-orphan}, {do: hold}, {do: release}]

- object: {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: web}, spec: {replicas: 4, selector: *selector, template: *template}}
  beside: &budgeted
  - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}], publishNotReadyAddresses: true}}
  - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: most}, spec: {selector: *selector, maxUnavailable: 30%}}
  variants: [[{spec/minReadySeconds: 500}]]
  moves: &replicating [*scale0, *scale1, *scale3, *scale6, *kill, *unready, *fail, *succeed, *disown,
    {do: edit, of: pods, edit: {metadata/annotations/controller.kubernetes.io~pod-deletion-cost: "-PICK1"}},
    {do: delete}, {do: delete-orphan}, {do: delete-foreground}, {do: hold}, {do: release}]

- object: {apiVersion: v1, kind: ReplicationController, metadata: {name: web}, spec: {replicas: 4, template: *template}}
  beside: *budgeted
  moves: *replicating

- object: {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web}, spec: {replicas: 3, serviceName: web, selector: *selector, template: *template}}
  beside: *beside
  variants:
  - [{spec/podManagementPolicy: Parallel}]
  - - {spec/updateStrategy/type: OnDelete}
    - {spec/updateStrategy/type: RollingUpdate}
    - {spec/updateStrategy/rollingUpdate/partition: 1}
  - [{spec/revisionHistoryLimit: 0}]
  - - &claims
      spec/template/spec/schedulerName: differential
      spec/volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: "", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
    - *claims
  - - {spec/persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}
    - {spec/persistentVolumeClaimRetentionPolicy: {whenScaled: Delete, whenDeleted: Delete}}
  moves: [*image1, *image2, *image3, *bad1, *scale0, *scale1, *scale3, *scale6, *kill, *kill, *unready, *fail,
    {do: edit, edit: {spec/updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 0}}}},
    {do: edit, edit: {spec/updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 2}}}},
    {do: edit, edit: {spec/persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}},
    {do: edit, edit: {spec/ordinals/start: 1}}, {do: delete}, {do: hold}, {do: release}]

- object:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: web}
    spec: {selector: *selector, template: {metadata: {labels: {app: web}}, spec: {nodeSelector: {pool: RUN}, containers: [{name: main, image: "app:1"}]}}}
  ownNodes: true
  variants:
  - - {spec/updateStrategy/type: OnDelete}
    - {spec/updateStrategy/rollingUpdate: {maxUnavailable: 100%}}
    - {spec/updateStrategy/rollingUpdate: {maxUnavailable: 0, maxSurge: 3}}
    - {spec/updateStrategy/rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}
  - [{spec/revisionHistoryLimit: 0}]
  moves: [*image1, *image2, *image3, *bad1, *kill, *unready, *fail, *disown, *cordon, *taint, *evict, *restore, *restore,
    {do: delete}, {do: delete-orphan}, {do: hold}, {do: release}]

- object: {apiVersion: batch/v1, kind: Job, metadata: {name: work}, spec: {template: *jobTemplate}}
  variants:
  - [{spec/completions: 2}, {spec/completions: 4}]
  - [{spec/parallelism: 2}, {spec/parallelism: 3}]
  - [{spec/backoffLimit: 0}, {spec/backoffLimit: 2}]
  - [*failJob, *ignore, {spec/podReplacementPolicy: Failed}]
  - [{spec/suspend: true}, {}, {}, {}]
  moves: [*succeed, *succeed, *succeed, *succeed, *fail, *fail, *fail7, *kill, *unready, *suspend, *resume, *resume,
    {do: edit, edit: {spec/parallelism: 1}}, {do: edit, edit: {spec/parallelism: 4}}, {do: edit, edit: {spec/activeDeadlineSeconds: 1}},
    {do: edit, edit: {spec/ttlSecondsAfterFinished: 0}}, {do: delete}, {do: delete-foreground}, {do: hold}, {do: release}]

- object: {apiVersion: batch/v1, kind: Job, metadata: {name: work}, spec: {completionMode: Indexed, completions: 4, parallelism: 4, template: *jobTemplate}}
  variants:
  - [{spec/parallelism: 2}]
  - - {spec/backoffLimit: 2}
    - {spec/backoffLimitPerIndex: 0}
    - {spec/backoffLimitPerIndex: 1}
    - {spec/backoffLimitPerIndex: 1, spec/maxFailedIndexes: 1}
  - [*failJob, *ignore, {spec/podFailurePolicy/rules: [{action: FailIndex, onExitCodes: {operator: In, values: [7]}}], spec/backoffLimitPerIndex: 1}]
  - - {spec/successPolicy/rules: [{succeededIndexes: "0"}]}
    - {spec/successPolicy/rules: [{succeededIndexes: "0-1", succeededCount: 2}, {succeededCount: 3}]}
  moves: [*succeed, *succeed, *succeed, *fail, *fail, *fail, *fail7, *fail7, *kill, *suspend, *resume, *resume,
    {do: edit, edit: {spec/completions: 2, spec/parallelism: 2}}, {do: edit, edit: {spec/completions: 5, spec/parallelism: 5}},
    {do: hold}, {do: release}]

- object:
    apiVersion: batch/v1
    kind: CronJob
    metadata: {name: yearly}
    spec: {schedule: "0 0 1 1 *", jobTemplate: {spec: {backoffLimit: 0, template: *jobTemplate}}}
  variants:
  - [{spec/concurrencyPolicy: Forbid}, {spec/concurrencyPolicy: Replace}]
  - [{spec/timeZone: Asia/Kolkata}]
  - [{spec/successfulJobsHistoryLimit: 0}, {spec/successfulJobsHistoryLimit: 1, spec/failedJobsHistoryLimit: 0}]
  - [{spec/startingDeadlineSeconds: 10}, {}, {}, {}]
  moves: [&overdue {do: status, once: true, edit: {status/lastScheduleTime: "2020-01-01T00:00:00Z"}}, *overdue, *overdue, *overdue,
    {do: edit, edit: {spec/schedule: "0 0 2 1 *"}}, {do: edit, edit: {spec/schedule: "0 0 3 1 *"}}, {do: edit, edit: {metadata/labels/look: again-PICK}},
    *succeed, *succeed, *fail, *suspend, *resume, {do: delete, of: jobs}, {do: delete-foreground}]

# Bare Pods try the scheduler.
- object:
    apiVersion: v1
    kind: Pod
    metadata: {name: pPICK, labels: {app: a}}
    spec: {nodeSelector: {pool: RUN}, containers: [{name: main, image: "app:1", resources: {requests: {cpu: 1100m, memory: 1Gi}}}]}
  ownNodes: true
  variants:
  - [{metadata/labels/app: b}]
  - [{spec/containers/0/resources/requests/cpu: 2300m}, {spec/containers/0/resources/requests/cpu: 3700m}, {spec/containers/0/resources/requests/cpu: 5500m}]
  - [{spec/containers/0/resources/requests/memory: 3Gi}, {spec/containers/0/resources/requests/memory: 7Gi}]
  - [{spec/priorityClassName: system-cluster-critical}, {spec/priorityClassName: system-node-critical}, {}]
  - [{spec/tolerations: [{key: t, operator: Exists}]}, {spec/containers/0/ports: [{containerPort: 80, hostPort: 80}]}, {}, {}]
  - - {spec/affinity/podAffinity/requiredDuringSchedulingIgnoredDuringExecution/0: &inZone {labelSelector: {matchLabels: {app: a}}, topologyKey: topology.kubernetes.io/zone}}
    - {spec/affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution/0: &onHost {labelSelector: {matchLabels: {app: a}}, topologyKey: kubernetes.io/hostname}}
    - {spec/affinity/podAffinity/preferredDuringSchedulingIgnoredDuringExecution/0: {weight: 30, podAffinityTerm: *onHost}}
    - {spec/affinity/podAntiAffinity/preferredDuringSchedulingIgnoredDuringExecution/0: {weight: 70, podAffinityTerm: *inZone}}
    - {spec/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution/0: {weight: 5, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [RUN-0]}]}}}
  - - {spec/topologySpreadConstraints/0: {<<: *onHost, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}}
    - {spec/topologySpreadConstraints/0: {<<: *inZone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, minDomains: 3}}
    - {spec/topologySpreadConstraints/0: {<<: *inZone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor}}
    - {spec/topologySpreadConstraints/0: {<<: *onHost, maxSkew: 2, whenUnsatisfiable: ScheduleAnyway}}
    - {}
  moves: [&create {do: create}, *create, *create, *create, *create, *create, *create, *create, *create, *create, *create, *create,
    *kill, *cordon, *taint, *restore, {do: edit, of: nodes, edit: {spec/taints: [{key: t, effect: PreferNoSchedule}]}}]
