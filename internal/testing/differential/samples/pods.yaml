object:
  apiVersion: v1
  kind: Pod
  metadata: {name: plain}
  spec: {containers: [{name: web, image: nginx}]}
edits:
  create:
  - {spec/containers/0/image: "nginx:1.27"}
  - {spec/containers/0/image: "localhost:5000/nginx"}
  - {spec/containers/0/image: "nginx "}
  - {spec/containers/0/name: My_App}
  - {spec/containers/1: {name: web, image: redis}}
  - {spec/initContainers: [{name: web, image: redis}]}
  - {spec/initContainers: [{name: setup, image: busybox, readinessProbe: {exec: {command: ["true"]}}}]}
  - {spec/containers/0/restartPolicy: Always}
  - {spec/containers/0/ports: [{containerPort: 70000}]}
  - {spec/containers/0/ports: [{containerPort: "80"}]}
  - {spec/containers/0/ports: [{containerPort: 80, protocol: tcp, name: a-very-long-port-name}]}
  - {spec/containers/0/ports: [{containerPort: 80, name: http}, {containerPort: 81, name: http}]}
  - {spec/containers/0/ports: [{containerPort: 80, hostPort: 80}, {containerPort: 81, hostPort: 80}]}
  - {spec/hostNetwork: true, spec/containers/0/ports: [{containerPort: 80}]}
  - {spec/hostNetwork: true, spec/containers/0/ports: [{containerPort: 80, hostPort: 8080}]}
  - {spec/containers/0/env: [{name: PORT, value: 80}]}
  - {spec/containers/0/env: [{name: A=B}]}
  - {spec/containers/0/env: [{name: A, value: b, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}
  - {spec/containers/0/env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.labels}}}]}
  - {spec/containers/0/resources: {requests: {cpu: 2}, limits: {cpu: 1}}}
  - {spec/containers/0/resources: {limits: {cpu: 0.0001, memory: 128m}}}
  - {spec/containers/0/resources: {limits: {memory: 1GB}}}
  - {spec/containers/0/resources: {limits: {gpu: 1}}}
  - {spec/containers/0/resources: {requests: {example.com/gpu: 0.5}}}
  - {spec/containers/0/resources: {limits: {hugepages-2Mi: 4Mi}}}
  - {spec/containers/0/volumeMounts: [{name: missing, mountPath: /data}]}
  - {spec/volumes: [{name: a}], spec/containers/0/volumeMounts: [{name: a, mountPath: /a}, {name: a, mountPath: /a, subPath: ../b}]}
  - {spec/volumes: [{name: a}, {name: a}]}
  - {spec/volumes: [{name: a, emptyDir: {}, hostPath: {path: /a}}]}
  - {spec/volumes: [{name: a, secret: {secretName: a, defaultMode: 644}}]}
  - {spec/containers/0/livenessProbe: {exec: {command: [a]}, httpGet: {port: 80}, successThreshold: 2}}
  - {spec/containers/0/securityContext: {privileged: true, allowPrivilegeEscalation: false}}
  - {spec/ephemeralContainers: [{name: debug, image: busybox}]}
  - {spec/dnsPolicy: None}
  - {spec/priority: 5}
  - {spec/priorityClassName: missing}
  - {spec/nodeName: a, spec/schedulingGates: [{name: wait}]}
  - {spec/tolerations: [{key: a, operator: Exists, value: b}]}
  - {spec/serviceAccount: old}
  - {metadata/labels: {app: a}, spec/topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: a}}, matchLabelKeys: [app]}]}
  - {metadata/labels: {app: a}, spec/affinity/podAffinity/requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: a}}, matchLabelKeys: [app]}]}
  - {spec/os: {name: windows}, spec/securityContext: {fsGroup: 1, runAsNonRoot: true}, spec/containers/0/securityContext: {privileged: false, capabilities: {}}}
  - {spec/resources: {limits: {cpu: 1, memory: 1Gi}}}
  - {spec/resources: {requests: {cpu: 1}}, spec/containers/0/resources: {requests: {cpu: 2}}}
  - {spec/resources: {limits: {cpu: 1}}, spec/containers/0/resources: {requests: {cpu: 1}, limits: {cpu: 2}}}
  - {spec/os: {name: windows}, spec/hostPID: true, spec/securityContext: {runAsUser: 1}}
  - {spec/hostUsers: false, spec/hostPID: true, spec/hostIPC: true}
  - {spec/containers/0/securityContext: {procMount: Unmasked}}
  - {spec/volumes: [{name: a, iscsi: {targetPortal: "192.0.2.1:3260", iqn: "iqn.2001-04.com.example:disk", lun: 0}}]}
  - {spec/volumes: [{name: a, configMap: {name: a, items: [{key: a, path: ..a}]}}]}
  - {metadata/labels: {version: 1.0}}
  - {status: {phase: Running}}
  update:
  - {spec/containers/0/image: "nginx:1.27"}
  - {spec/containers/0/image: null}
  - {spec/containers/0/env: [{name: A, value: b}]}
  - {spec/containers/0/resources: {limits: {cpu: 1}}}
  - {spec/containers/1: {name: more, image: redis}}
  - {spec/nodeName: node-1}
  - {spec/restartPolicy: Never}
  - {spec/activeDeadlineSeconds: 60}
  - {spec/tolerations/2: {key: a, operator: Exists}}
  - {spec/tolerations: null}
  - {spec/schedulingGates: [{name: wait}]}
  - {status/phase: Running}
  ephemeralcontainers:
  - {spec/ephemeralContainers: [{name: debug, image: busybox, targetContainerName: web}], spec/containers/0/image: ignored}
  - {spec/ephemeralContainers: [{name: web, image: busybox, targetContainerName: missing, ports: [{containerPort: 80}]}]}
  resize:
  - {spec/containers/0/resources: {limits: {cpu: 1}}}
  status:
  - {spec/containers/0/image: ignored, metadata/labels/new: x}
  - {status: {phase: Pending, containerStatuses: [{name: web, state: {waiting: {reason: ImagePullBackOff}}}]}}
  - {status: {phase: Running, podIP: 10.1.0.5, containerStatuses: [{name: web, ready: true, state: {running: {}}}]}}
  - {status: {phase: Running, containerStatuses: [{name: web, restartCount: 3, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1, finishedAt: "2025-01-01T00:00:00Z"}}}]}}
  - {status: {phase: Running, containerStatuses: [{name: web, state: {terminated: {exitCode: 137}}}]}}
  - {status: {phase: Failed, reason: Evicted}}
  - {status: {podIP: nonsense}}
  - {status: {qosClass: Guaranteed}}
actions:
  binding: {apiVersion: v1, kind: Binding, metadata: {name: plain}, target: {kind: Node, name: worker}}
  eviction: {apiVersion: policy/v1, kind: Eviction, metadata: {name: plain}}
---
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: containers}
  spec:
    initContainers:
    - {name: setup, image: "busybox:1"}
    - {name: sidecar, image: "envoy:1", restartPolicy: Always, startupProbe: {grpc: {port: 9000}}}
    containers:
    - name: web
      image: "nginx:1.27"
      imagePullPolicy: Never
      terminationMessagePolicy: FallbackToLogsOnError
      ports: [{name: http, containerPort: 80, hostPort: 8080, protocol: TCP}]
      env:
      - {name: A, value: b}
      - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
      - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}}
      - {name: MODE, valueFrom: {configMapKeyRef: {name: settings, key: mode}}}
      - {name: TOKEN, valueFrom: {secretKeyRef: {name: login, key: token}}}
      envFrom: [{prefix: APP_, configMapRef: {name: settings}}, {secretRef: {name: login}}]
      resources: {requests: {cpu: 1, memory: 64Mi}, limits: {cpu: 2, memory: 128Mi}}
      resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
      livenessProbe: {httpGet: {port: http, scheme: HTTPS, httpHeaders: [{name: Accept, value: text}]}, initialDelaySeconds: 5, terminationGracePeriodSeconds: 5}
      readinessProbe: {tcpSocket: {port: 80}, periodSeconds: 3, timeoutSeconds: 2, successThreshold: 2, failureThreshold: 5}
      lifecycle: {postStart: {exec: {command: [warm]}}, preStop: {sleep: {seconds: 5}}}
      securityContext:
        runAsUser: 1000
        runAsGroup: 1000
        procMount: Default
        capabilities: {drop: [ALL]}
        seccompProfile: {type: Localhost, localhostProfile: web.json}
        appArmorProfile: {type: RuntimeDefault}
edits:
  resize:
  - {spec/containers/0/resources/limits/cpu: "3"}
  - {spec/containers/0/resources/limits: null}
  - {spec/containers/0/resources/limits/ephemeral-storage: 1Gi}
  status:
  - {status: {phase: Pending, initContainerStatuses: [{name: setup, state: {running: {}}}, {name: sidecar}]}}
  - {status: {phase: Pending, initContainerStatuses: [{name: setup, restartCount: 2, state: {waiting: {reason: CrashLoopBackOff}}}, {name: sidecar}]}}
  - status:
      phase: Running
      initContainerStatuses: [{name: setup, restartCount: 2, state: {terminated: {exitCode: 0}}}, {name: sidecar, started: true, ready: true, state: {running: {}}}]
      containerStatuses: [{name: web, ready: true, state: {running: {}}}]
---
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: volumes}
  spec:
    serviceAccountName: web
    containers:
    - name: web
      image: "nginx:1.27"
      volumeMounts: [{name: scratch, mountPath: /tmp, subPath: web, mountPropagation: None, readOnly: true, recursiveReadOnly: Enabled}]
      volumeDevices: [{name: disk, devicePath: /dev/disk}]
    volumes:
    - {name: scratch, emptyDir: {sizeLimit: 1}}
    - {name: disk, persistentVolumeClaim: {claimName: disk}}
    - {name: host, hostPath: {path: /var/log, type: Directory}}
    - {name: settings, configMap: {name: settings, defaultMode: 256, items: [{key: a, path: a.conf, mode: 256}]}}
    - {name: login, secret: {secretName: login}}
    - {name: self, downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}, {path: cpu, resourceFieldRef: {containerName: web, resource: limits.cpu}}]}}
    - {name: all, projected: {sources: [{serviceAccountToken: {path: token, expirationSeconds: 600}}, {configMap: {name: ca}}, {secret: {name: login}}]}}
    - {name: share, nfs: {server: files, path: /share}}
    - {name: driver, csi: {driver: csi.example.com}}
    - {name: temporary, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}
---
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: placed, labels: {app: web}}
  spec:
    containers: [{name: web, image: "nginx:1.27"}]
    restartPolicy: OnFailure
    activeDeadlineSeconds: 600
    terminationGracePeriodSeconds: 10
    serviceAccountName: web
    schedulerName: mine
    hostname: web
    subdomain: shop
    hostAliases: [{ip: 10.1.1.1, hostnames: [db]}]
    dnsPolicy: None
    dnsConfig: {nameservers: [10.1.1.2], searches: [example.com], options: [{name: ndots}]}
    os: {name: linux}
    readinessGates: [{conditionType: example.com/ready}]
    schedulingGates: [{name: wait}]
    securityContext: {runAsUser: 1, fsGroup: 2, supplementalGroups: [3], fsGroupChangePolicy: Always, sysctls: [{name: net.core.somaxconn, value: "1"}]}
    nodeSelector: {disk: ssd}
    tolerations: [{key: spot, operator: Equal, value: "yes", effect: NoExecute, tolerationSeconds: 5}]
    topologySpreadConstraints: [{maxSkew: 1, minDomains: 2, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor, labelSelector: {}, matchLabelKeys: [app]}]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a]}]}]}
        preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchFields: [{key: metadata.name, operator: In, values: [a]}]}}]
      podAntiAffinity:
        preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: zone, namespaces: [shop], labelSelector: {matchLabels: {app: web}}}}]
edits:
  update:
  - {spec/activeDeadlineSeconds: 601}
  - {spec/activeDeadlineSeconds: null}
  - {spec/schedulingGates: null}
  - {spec/nodeSelector/more: x}
  - {spec/nodeSelector/disk: hdd}
  - {spec/tolerations/0/tolerationSeconds: 6}
  - {spec/affinity/nodeAffinity: null}
---
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: vendors}
  spec:
    containers: [{name: web, image: "nginx:1.27"}]
    volumes:
    - {name: aws, awsElasticBlockStore: {volumeID: a, partition: 1}}
    - {name: azure-disk, azureDisk: {diskName: a, diskURI: "https://example.com/a.vhd"}}
    - {name: azure-file, azureFile: {secretName: a, shareName: a}}
    - {name: ceph, cephfs: {monitors: [a], secretRef: {name: a}}}
    - {name: cinder, cinder: {volumeID: a, secretRef: {name: a}}}
    - {name: fc, fc: {targetWWNs: [a], lun: 1}}
    - {name: flex, flexVolume: {driver: example.com/a, options: {a: b}}}
    - {name: flocker, flocker: {datasetName: a}}
    - {name: gce, gcePersistentDisk: {pdName: a, partition: 1}}
    - {name: git, gitRepo: {repository: a, directory: a}}
    - {name: gluster, glusterfs: {endpoints: a, path: a}}
    - {name: iscsi, iscsi: {targetPortal: a, iqn: "iqn.2001-04.com.example:disk", lun: 1, chapAuthSession: true, secretRef: {name: a}}}
    - {name: photon, photonPersistentDisk: {pdID: a}}
    - {name: portworx, portworxVolume: {volumeID: a}}
    - {name: quobyte, quobyte: {registry: "a:1", volume: a, tenant: a}}
    - {name: rbd, rbd: {monitors: [a], image: a}}
    - {name: scaleio, scaleIO: {gateway: a, system: a, volumeName: a, secretRef: {name: a}}}
    - {name: storageos, storageos: {volumeName: a, volumeNamespace: a, secretRef: {name: a}}}
    - {name: vsphere, vsphereVolume: {volumePath: a}}
---
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: running}
  spec:
    nodeName: worker
    hostUsers: false
    resources: {requests: {cpu: 2, memory: 1Gi}, limits: {cpu: 4, memory: 2Gi}}
    resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}, {name: shared, resourceClaimName: shared}]
    securityContext: {seLinuxChangePolicy: Recursive, seLinuxOptions: {level: s0}, supplementalGroupsPolicy: Strict, seccompProfile: {type: RuntimeDefault}}
    initContainers: [{name: setup, image: "busybox:1"}]
    containers:
    - name: web
      image: "nginx:1.27"
      resources: {requests: {cpu: 1}, claims: [{name: gpu, request: first}]}
      securityContext: {windowsOptions: {runAsUserName: 'shop\ada', gmsaCredentialSpecName: a, hostProcess: false}}
status:
  phase: Running
  qosClass: Burstable
  observedGeneration: 1
  hostIP: 192.0.2.1
  hostIPs: [{ip: 192.0.2.1}]
  podIP: 10.1.0.1
  podIPs: [{ip: 10.1.0.1}]
  conditions: [{type: Ready, status: "True", observedGeneration: 1}]
  resourceClaimStatuses: [{name: gpu, resourceClaimName: running-gpu}]
  initContainerStatuses: [{name: setup, state: {terminated: {exitCode: 0}}}]
  containerStatuses:
  - {name: web, ready: true, state: {running: {}}, user: {linux: {uid: 1, gid: 1}}, allocatedResourcesStatus: [{name: "claim:gpu/first", resources: [{resourceID: a, health: Healthy}]}]}
---
object: {apiVersion: v1, kind: Binding, metadata: {name: missing}, target: {kind: Node, name: worker}}
---
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: windows}
  spec:
    os: {name: windows}
    hostNetwork: true
    securityContext: {runAsNonRoot: true, windowsOptions: {hostProcess: true, runAsUserName: ada, gmsaCredentialSpec: a}}
    initContainers: [{name: setup, image: "busybox:1", ports: [{containerPort: 80}]}]
    containers: [{name: web, image: "nginx:1.27", ports: [{containerPort: 80}], securityContext: {windowsOptions: {hostProcess: true}}}]
edits:
  create:
  - {spec/securityContext/windowsOptions/runAsUserName: 'a\b\c'}
  - {spec/securityContext/windowsOptions/runAsUserName: 'a:b\c'}
  - {spec/securityContext/windowsOptions/runAsUserName: 'example.com\. .'}
  - {spec/securityContext/windowsOptions/runAsUserName: 'a-domain-that-is-long.example.com\ada'}
  - {spec/securityContext/windowsOptions/runAsUserName: '.shop\'}
  - {spec/securityContext/windowsOptions/hostProcess: null}
---
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: profiles
    annotations:
      seccomp.security.alpha.kubernetes.io/pod: localhost/a
      container.seccomp.security.alpha.kubernetes.io/web: docker/default
      container.apparmor.security.beta.kubernetes.io/web: localhost/a
      container.apparmor.security.beta.kubernetes.io/setup: unconfined
  spec:
    restartPolicy: Never
    hostIPC: true
    imagePullSecrets: [{name: a}, {name: b}]
    securityContext: {seccompProfile: {type: Localhost, localhostProfile: a}, appArmorProfile: {type: Unconfined}, sysctls: [{name: net/ipv4/ip_forward, value: "1"}]}
    initContainers: [{name: setup, image: "busybox:1"}]
    containers:
    - name: web
      image: "nginx:1.27"
      ports: [{containerPort: 80, hostPort: 80, hostIP: 192.0.2.1}, {containerPort: 80, hostPort: 81}]
      resources: {limits: {cpu: 1, memory: 1Gi, hugepages-2Mi: 4Mi, example.com/gpu: 1}}
      securityContext: {seccompProfile: {type: RuntimeDefault}, appArmorProfile: {type: Localhost, localhostProfile: a}}
      volumeMounts: [{name: files, mountPath: /a}]
    volumes:
    - {name: files, configMap: {name: a, items: [{key: a, path: a/b}, {key: b, path: c}]}}
    - {name: all, projected: {sources: [{secret: {name: a, items: [{key: a, path: a/b}]}}, {downwardAPI: {items: [{path: c, fieldRef: {fieldPath: metadata.name}}]}}]}}
status:
  phase: Running
  qosClass: Burstable
  initContainerStatuses: [{name: setup, state: {terminated: {exitCode: 0}}}]
  containerStatuses: [{name: web, state: {terminated: {exitCode: 1}}}]
edits:
  create:
  - {spec/volumes/0/configMap/items/1/path: a}
  - {spec/volumes/1/projected/sources/1/downwardAPI/items/0/path: a/b/c}
  - {spec/volumes/1/projected/sources/1/downwardAPI/items/0/path: a/b}
  - {spec/volumes/0: {name: files, image: {reference: a}}}
  - {spec/securityContext/sysctls/0/name: kernel.shmmax}
  - {spec/containers/0/ports/1/hostPort: 80}
  - {spec/resources: {limits: {cpu: 2, hugepages-2Mi: 2Mi}}}
  - {spec/resources: {requests: {memory: 2Gi}}}
  - {spec/volumes: [{name: files, persistentVolumeClaim: {claimName: profiles-b}}, {name: b, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}}}}}]}
  ephemeralcontainers:
  - {spec/ephemeralContainers: [{name: debug, image: busybox, volumeMounts: [{name: files, mountPath: /a, subPath: a}]}]}
  - {spec/ephemeralContainers: [{name: debug, image: busybox, securityContext: {runAsUser: 1}, env: [{name: A, value: b}]}]}
  resize:
  - {spec/containers/0/resources/limits/memory: 2Gi}
  - {spec/initContainers/0/resources: {requests: {cpu: 1}}}
  status:
  - {status/podIPs: [{ip: 10.1.0.1}, {ip: "2001:db8::1"}]}
  - {status/podIPs: [{ip: 10.1.0.1}, {ip: 10.1.0.2}]}
  - {status/hostIP: 10.1.0.1, status/hostIPs: [{ip: 10.1.0.1}, {ip: 10.1.0.2}]}
---
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: resized, labels: {app: web, tier: front}}
  spec:
    nodeName: worker
    initContainers: [{name: sidecar, image: "envoy:1", restartPolicy: Always, resources: {limits: {cpu: 1}}}]
    containers: [{name: web, image: "nginx:1.27", resources: {requests: {cpu: 1, memory: 1Gi}, limits: {memory: 2Gi}}}, {name: log, image: "log:1"}]
    affinity:
      podAffinity:
        requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {}, namespaceSelector: {}, matchLabelKeys: [app], mismatchLabelKeys: [tier]}]
status:
  phase: Running
  qosClass: Burstable
  initContainerStatuses: [{name: sidecar, state: {terminated: {exitCode: 0}}}]
  containerStatuses: [{name: web, state: {running: {}}, resources: {requests: {cpu: 1}}}]
edits:
  resize:
  - {spec/containers/0/resources/limits/memory: 1Gi}
  - {spec/initContainers/0/resources/limits/cpu: 2}
  - {spec/initContainers/0/resources: {}}
---
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: mirror, annotations: {kubernetes.io/config.mirror: a}}
  spec: {nodeName: worker, containers: [{name: web, image: "nginx:1.27"}]}
