object: {apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}, secrets: [{name: login, namespace: other}], imagePullSecrets: [{name: pull}]}
actions:
  token: {apiVersion: authentication.k8s.io/v1, kind: TokenRequest, spec: {audiences: [shop], expirationSeconds: 3600}}
---
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata: {name: reader}
  rules: [{apiGroups: [""], resources: [pods], resourceNames: [web], verbs: [get]}]
edits:
  create:
  - {rules/0: {nonResourceURLs: [/healthz], verbs: [get]}}
  - {rules/0/nonResourceURLs: [/healthz]}
---
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: prober}
  rules: [{nonResourceURLs: [/healthz], verbs: [get]}]
  aggregationRule: {clusterRoleSelectors: [{matchLabels: {probe: "yes"}}]}
---
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: {name: readers}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
  subjects: [{kind: User, name: ada, apiGroup: rbac.authorization.k8s.io}, {kind: Group, name: staff}, {kind: ServiceAccount, name: robot, namespace: shop}]
edits:
  create:
  - {subjects/2/apiGroup: rbac.authorization.k8s.io}
---
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata: {name: probers}
  roleRef: {kind: ClusterRole, name: prober}
  subjects: [{kind: ServiceAccount, name: robot, namespace: shop}]
edits:
  create:
  - {roleRef/kind: Role}
---
object:
  apiVersion: certificates.k8s.io/v1
  kind: CertificateSigningRequest
  metadata: {name: ada}
  spec:
    signerName: example.com/people
    usages: [client auth]
    expirationSeconds: 3600
    request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHTk1FRUNBUUF3RGpFTU1Bb0dBMVVFQXd3RFlXUmhNQ293QlFZREsyVndBeUVBbHZSeC9jMGxMWTNzcDlQdgpNRzFqU1Nka002YWNaQVVpNkxrWGErck1temFnQURBRkJnTXJaWEFEUVFDVGRuVnNKejRQNWwycFBCQys3NGZJCjFjbllSeEpjMmRVU2t2UHlUWS9sZmdpT1pCQjNCQmpmTEpmUVlzWjdJTzFMOXZYbzFJMS9MdFo5NUdYMG9ob0YKLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==
edits:
  approval:
  - {status/conditions: [{type: Approved, status: "True"}]}
  - {status/conditions: [{type: Approved, status: "False"}]}
  - {status/conditions: [{type: Approved}]}
  - {status/conditions: [{type: Approved, status: "True"}, {type: Denied, status: "True"}]}
  status:
  - {status/conditions: [{type: Approved, status: "True"}]}
  - {status/certificate: AAAA}
---
# No request matches these webhooks, so none is ever called.
object:
  apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingWebhookConfiguration
  metadata: {name: check}
  webhooks:
  - name: check.example.com
    clientConfig: {url: "https://127.0.0.1:9443/check"}
    rules: [{apiGroups: [example.com], apiVersions: [v1], resources: [widgets], operations: [CREATE], scope: Namespaced}]
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    matchPolicy: Exact
    timeoutSeconds: 5
    namespaceSelector: {matchLabels: {team: a}}
    objectSelector: {matchLabels: {team: a}}
    matchConditions: [{name: always, expression: "true"}]
edits:
  create:
  - {webhooks/0/name: check}
  - {webhooks/0/clientConfig/url: "http://127.0.0.1:9443"}
  - {webhooks/0/timeoutSeconds: 31}
  - {webhooks/0/rules/0/operations: ["*", CREATE]}
  - {webhooks/0/rules/0/resources: ["*", widgets]}
---
object:
  apiVersion: admissionregistration.k8s.io/v1
  kind: MutatingWebhookConfiguration
  metadata: {name: fill}
  webhooks: [{name: fill.example.com, clientConfig: {url: "https://127.0.0.1:9443/fill"}, admissionReviewVersions: [v1], sideEffects: None, reinvocationPolicy: IfNeeded}]
---
object:
  apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata: {name: small}
  spec:
    failurePolicy: Ignore
    matchConstraints: {resourceRules: [{apiGroups: [example.com], apiVersions: [v1], resources: [widgets], operations: [CREATE]}]}
    variables: [{name: size, expression: object.spec.size}]
    validations: [{expression: variables.size < 5, message: too large, reason: Invalid}]
---
object:
  apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata: {name: small}
  spec: {policyName: absent, validationActions: [Deny], paramRef: {name: limits, namespace: shop, parameterNotFoundAction: Allow}}
edits:
  create:
  - {spec/validationActions/1: Warn}
---
object:
  apiVersion: flowcontrol.apiserver.k8s.io/v1
  kind: PriorityLevelConfiguration
  metadata: {name: robots}
  spec: {type: Limited, limited: {nominalConcurrencyShares: 5, lendablePercent: 10, limitResponse: {type: Queue, queuing: {queues: 8, handSize: 2, queueLengthLimit: 5}}}}
---
settled: status/conditions/0/type=Dangling
object:
  apiVersion: flowcontrol.apiserver.k8s.io/v1
  kind: FlowSchema
  metadata: {name: robots}
  spec:
    priorityLevelConfiguration: {name: catch-all}
    matchingPrecedence: 500
    distinguisherMethod: {type: ByUser}
    rules:
    - subjects: [{kind: ServiceAccount, serviceAccount: {namespace: shop, name: robot}}, {kind: User, user: {name: ada}}]
      resourceRules: [{verbs: [patch], apiGroups: [apps], resources: [deployments], namespaces: [shop]}]
      nonResourceRules: [{verbs: [get], nonResourceURLs: [/healthz]}]
edits:
  create:
  - {spec/rules/0/resourceRules/0/verbs/0: apply}
  - {metadata/name: exempt}
  - {spec/rules/0/subjects/0: {kind: Group, group: {name: staff}}, spec/rules/0/resourceRules/0/clusterScope: true}
---
object: {apiVersion: authentication.k8s.io/v1, kind: TokenReview, spec: {token: nonsense, audiences: [shop]}}
---
object: {apiVersion: authentication.k8s.io/v1, kind: SelfSubjectReview}
---
object:
  apiVersion: authorization.k8s.io/v1
  kind: SubjectAccessReview
  spec:
    user: ada
    groups: [staff]
    resourceAttributes:
      {verb: list, resource: pods, namespace: shop, fieldSelector: {requirements: [{key: spec.nodeName, operator: In, values: [a]}]}, labelSelector: {rawSelector: app=web}}
---
object:
  apiVersion: authorization.k8s.io/v1
  kind: LocalSubjectAccessReview
  metadata: {namespace: reviewed}
  spec: {user: ada, resourceAttributes: {verb: get, resource: pods, namespace: reviewed, labelSelector: {requirements: [{key: app, operator: Exists}]}}}
---
object: {apiVersion: authorization.k8s.io/v1, kind: SelfSubjectAccessReview, spec: {nonResourceAttributes: {verb: get, path: /healthz}}}
---
object: {apiVersion: authorization.k8s.io/v1, kind: SelfSubjectRulesReview, spec: {namespace: shop}}
---
object:
  apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingWebhookConfiguration
  metadata: {name: served}
  webhooks:
  - name: served.example.com
    clientConfig: {service: {namespace: shop, name: check, path: /check, port: 8443}, caBundle: AAAA}
    rules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["pods/*", "*/scale", services], operations: ["*"]}]
    admissionReviewVersions: [v1, v1beta1]
    sideEffects: NoneOnDryRun
---
object:
  apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata: {name: audited}
  spec:
    paramKind: {apiVersion: v1, kind: ConfigMap}
    matchConstraints:
      resourceRules: [{apiGroups: [example.com], apiVersions: [v1], resources: [widgets], resourceNames: [a], operations: [CREATE]}]
      excludeResourceRules: [{apiGroups: [example.com], apiVersions: [v1], resources: [widgets], operations: [DELETE]}]
    matchConditions: [{name: named, expression: has(object.metadata.name)}]
    validations: [{expression: params.data.open == 'yes', messageExpression: "'closed'"}]
    auditAnnotations: [{key: seen, valueExpression: "'yes'"}]
status:
  observedGeneration: 1
  typeChecking: {expressionWarnings: [{fieldRef: "spec.validations[0].expression", warning: doubtful}]}
  conditions: [{type: Ready, status: "True", reason: Checked, message: checked, lastTransitionTime: "2020-01-01T00:00:00Z"}]
---
object:
  apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata: {name: selective}
  spec:
    policyName: absent
    validationActions: [Warn, Audit]
    paramRef: {selector: {matchLabels: {team: a}}, parameterNotFoundAction: Deny}
    matchResources: {objectSelector: {matchLabels: {team: a}}, resourceRules: [{apiGroups: [example.com], apiVersions: [v1], resources: [widgets], operations: [CREATE]}]}
---
object:
  apiVersion: flowcontrol.apiserver.k8s.io/v1
  kind: PriorityLevelConfiguration
  metadata: {name: strict}
  spec: {type: Limited, limited: {borrowingLimitPercent: 10, limitResponse: {type: Reject}}}
edits:
  create:
  - {metadata/name: exempt, spec: {type: Exempt, exempt: {nominalConcurrencyShares: 1, lendablePercent: 10}}}
  - {metadata/name: catch-all}
  - {spec: {type: Limited, limited: {limitResponse: {type: Queue, queuing: {queues: 1000, handSize: 9}}}}}
---
object:
  apiVersion: certificates.k8s.io/v1
  kind: CertificateSigningRequest
  metadata: {name: failed}
  spec:
    signerName: example.com/people
    usages: [digital signature]
    request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHTk1FRUNBUUF3RGpFTU1Bb0dBMVVFQXd3RFlXUmhNQ293QlFZREsyVndBeUVBbHZSeC9jMGxMWTNzcDlQdgpNRzFqU1Nka002YWNaQVVpNkxrWGErck1temFnQURBRkJnTXJaWEFEUVFDVGRuVnNKejRQNWwycFBCQys3NGZJCjFjbllSeEpjMmRVU2t2UHlUWS9sZmdpT1pCQjNCQmpmTEpmUVlzWjdJTzFMOXZYbzFJMS9MdFo5NUdYMG9ob0YKLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==
status:
  conditions: [{type: Failed, status: "True", lastUpdateTime: "2020-01-01T00:00:00Z"}, {type: Seen, status: "False", lastTransitionTime: "2020-01-01T00:00:00Z"}]
edits:
  approval:
  - {status/conditions/2: {type: Denied, status: "True"}}
